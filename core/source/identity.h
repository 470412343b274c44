#pragma once

#include "core/hub/hub.h"

#include <span>

namespace ga {

/// The source of a model that another program was running.
constexpr std::string_view liveSource = "<python>";

struct ModelIdentity {
    std::string name;     ///< the id or the folder's name
    std::string source;   ///< what finds the model again: its id or its folder's absolute path
    std::string revision; ///< as asked for; may be empty
    std::string commit;   ///< empty outside the Hugging Face cache
    std::string config;   ///< config.json, as JSON text
    /// Of the config and the weights, in 32 hexadecimal digits. This, and not the name, says which model it
    /// is. Results of version 1.0 have none.
    std::string fingerprint;
    std::string base = {};      ///< for an adapter, what finds its base again
    std::string tokenizer = {}; ///< what finds the tokenizer again, if the user named one
    bool streamed = false;
    /// Of a model over 2 GB: the fingerprint that versions up to 1.2 gave it.
    std::string sampledFingerprint = {};

    /// Published and most imported measurements have only a name.
    bool known() const { return !source.empty() || !fingerprint.empty(); }
};

/// By fingerprint. Where one is missing it goes by commit, and where both are, by where the model was found.
bool sameWeights(const ModelIdentity& one, const ModelIdentity& other);

/// For each identity, the index of the first one with the same weights.
std::vector<std::size_t> firstWithSameWeights(std::span<const ModelIdentity* const> identities);

/// An id without its owner.
std::string shortName(std::string_view id);

/// Lengthens the labels that different models share, one label for each identity, until they tell the models
/// apart: "runA/final" and "runB/final", or for one folder whose weights changed "final #3fa2c1".
/// The label of an identity that is not known() stays as it is.
void tellApart(std::span<std::string> labels, std::span<const ModelIdentity* const> identities);

/// For lists and results, which do not repeat the config.
ModelIdentity withoutConfig(ModelIdentity identity);

/// Each path becomes "./NAME". The user's cache remembers where that was, for referenceTo().
ModelIdentity withoutPaths(ModelIdentity identity);

/// Whether running it would first fetch weights from the Hub. This asks no server.
bool needsDownload(const ModelIdentity& identity);
/// What opens the same model again: at its commit, where it has one.
ModelReference referenceTo(const ModelIdentity& identity);

} // namespace ga
