#pragma once

#include "core/decay/fit.h"
#include "core/experiments/common/provenance.h"
#include "core/experiments/common/runtimes.h"
#include "core/experiments/common/verdict.h"
#include "core/profile/pipeline.h"

/// What each type of key-value cache costs a model, and which one to run.
namespace ga {

struct CacheRequest {
    ProfileRequest profile;
    std::string types; ///< such as "q8_0/q4_0,q4_0"; empty for the usual ones that the model allows
    bool rotation = true;
    double budget = 0;          ///< in GB, for the cache alone; 0 for none
    std::filesystem::path plan; ///< a saved one; by default the library's newest of this model
};

/// Types by llama.cpp's names, and vLLM's "fp8". A plan has neither.
struct CacheTypes {
    std::string keys, values;

    /// "q8_0/q4_0", or "plan".
    std::string name() const { return keys.empty() ? "plan" : keys + '/' + values; }
    bool operator==(const CacheTypes&) const = default;
};

/// Fails on anything but a list of KEYS/VALUES, in which one name stands for both.
std::vector<CacheTypes> parseCacheTypes(const std::string& text);

struct CacheRow {
    CacheTypes types;
    std::uint64_t bytes = 0;
    double kl = 0; ///< from the f16 cache, in nats, over each sequence's second half
    Interval klCi; ///< over sequences
    double sameTop = 1;
    double recall = 0;
    int fits = 0; ///< under a budget, the longest context that it holds, up to the model's own
};

/// The divergence when only some layers are rounded.
struct LayerBand {
    int first = 0;
    int last = 0;
    double kl = 0;
};

/// On the start of the first sequence, with one part at a time in q4_0. Empty if the model allows no such
/// type.
struct Sensitivity {
    double keys = noValue; ///< and with latent attention there are no two to tell apart
    double values = noValue;
    std::vector<LayerBand> layers;
};

struct CacheResult {
    Provenance provenance;
    int length = 0;
    bool rotation = true;
    std::vector<CacheRow> rows; ///< f16 first, and a plan last
    Sensitivity sensitivity;
    double budget = 0;
    int trainedLength = 0;
    int usefulLength = 0; ///< by `context`; 0 if that was not run
    RunLines lines;

    Verdict verdict(const CacheRow& row) const { return verdictOn(row.kl, row.recall, rows[0].recall); }
    /// The context to serve with a row: the useful one, as far as the budget allows. 0 if neither is known.
    int lengthFor(const CacheRow& row) const;
    /// Of the safe rows that a runtime takes, the smallest. Under a budget it is the one that holds the most
    /// of the useful context, and of several the most exact.
    const CacheRow& choice(bool (*takes)(const CacheTypes&)) const;
};

bool llamaCppTakes(const CacheTypes& types);

double cacheSeconds(const CacheRequest& request, const Job& job);
CacheResult runCache(const CacheRequest& request, const Job& job = {});

} // namespace ga
