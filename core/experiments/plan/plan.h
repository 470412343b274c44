#pragma once

#include "core/decay/fit.h"
#include "core/experiments/common/provenance.h"
#include "core/experiments/common/verdict.h"
#include "core/experiments/plan/planner.h"
#include "core/profile/pipeline.h"

/// A cache plan: a window for each key-value head, chosen on some text and checked on other text.
namespace ga {

struct ConfigFile;

struct PlanRequest {
    ProfileRequest profile; ///< its input is chosen on, and as much again is read for the check
    double cache = 0.25;    ///< the share of full attention's cache to keep
    /// Above 0, it takes the place of `cache`: the plan is the smallest tried that raises perplexity no
    /// more on the text that chooses.
    double tolerance = 0;
    std::string by = "head";   ///< or "layer"
    int sink = -1;             ///< how many first tokens every head keeps; −1 leaves it to rulesOf()
    double recallGoal = 0.95;  ///< the share of full attention's recall to keep; 0 does not try to
    std::vector<double> curve; ///< more shares of the cache to check, for the figure
    std::string format;        ///< to plan within; empty for none
    std::filesystem::path exportPath;

    /// If set, its tokens are halved into the two texts, and the model must still be its own.
    std::shared_ptr<const Profile> profiled;
    /// From an earlier result on the same tokens. It saves choosing again.
    std::shared_ptr<const Evidence> evidence;
};

/// How the model did under one set of windows, on the text of the check.
struct Checked {
    double share = 1; ///< of the cache
    std::uint64_t bytes = 0;
    int window = 0;    ///< if all heads have the same
    double loss = 0;   ///< in nats
    double excess = 0; ///< perplexity above that of full attention: 0.01 is 1%
    Interval excessCi; ///< over sequences, as is the next
    Interval recallCi;
    double recall = 0;
    std::vector<double> recallByDistance;
};

struct PlanResult {
    Provenance provenance;
    CachePlan plan;
    bool byLayer = false;
    std::string format;
    double tolerance = 0;
    std::vector<int> distances; ///< of the planted passages

    Checked full, planned, uniform;
    std::optional<Checked> predicted;               ///< under the window of D_f
    std::vector<Checked> otherPlans, otherUniforms; ///< at other sizes of the cache
    /// Under a tolerance, the plan's cost on the text that chose it. Before version 1.3 that was the check's
    /// text.
    std::optional<double> excessWhenChosen;
    double secondsToChoose = 0;
    double secondsToCheck = 0;

    // A saved result has neither of these.
    std::shared_ptr<const Evidence> evidence;
    std::shared_ptr<const ConfigFile> config;

    Verdict verdict(const Checked& checked) const
    {
        return verdictOn(std::log1p(checked.excess), checked.recall, full.recall);
    }
};

/// Unless the request says otherwise, heads keep the first token, or the opening if `evidence` has sinks
/// there.
PlanRules rulesOf(const PlanRequest& request, const Evidence* evidence = nullptr);

double planSeconds(const PlanRequest& request, const Job& job);
PlanResult runPlan(const PlanRequest& request, const Job& job = {});
/// Writes the export, if the request has a path for one, and says how to load it.
std::string exportPlan(const PlanRequest& request, const PlanResult& result);

} // namespace ga
