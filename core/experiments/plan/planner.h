#pragma once

#include "core/experiments/common/head_list.h"
#include "core/experiments/plan/evidence.h"

/// From evidence and a budget to a window for each key-value head. Nothing here runs the model.
namespace ga {

/// What a runtime can do.
struct PlanRules {
    enum class Levels {
        Any,
        TwoPerLayer, ///< full attention counts as one of them
        OneAndFull,  ///< in the whole model
    };

    bool byLayer = false; ///< a layer's heads share their window
    int sink = 1;
    Levels levels = Levels::Any;
    int step = 1;              ///< a window moves in blocks of so many tokens, and is a multiple of it
    bool slidingStays = false; ///< a layer that has a window of its own must take the plan's instead
};

struct CachePlan {
    int length = 0;
    int sink = 0; ///< how many first tokens every head keeps
    /// By the model's layer and key-value head: the most recent keys kept, the query's own included. A head
    /// that keeps everything has the length, or its layer's own window.
    std::vector<std::vector<int>> windows;
    std::uint64_t bytes = 0; ///< of one sequence's keys and values at 16 bits, sinks included
    std::uint64_t fullBytes = 0;
    std::vector<HeadId> forRecall; ///< the key-value heads that keep everything for the sake of recall
    int neededForRecall = 0;       ///< more than those, if the budget could not hold them all

    double share() const { return static_cast<double>(bytes) / static_cast<double>(fullBytes); }
};

/// The fewest key-value heads, or whole layers of them, that hold `share` of the attention to passages.
std::vector<HeadId> retrievalHeads(const Evidence& evidence, bool byLayer, double share);

/// The least share of the cache that a plan can have.
double smallestShare(const Evidence& evidence, const PlanRules& rules);
/// The least at which it holds all the heads that recall needs.
double smallestShareWithRecall(const Evidence& evidence, const PlanRules& rules);

/// Lets the heads that recall needs keep everything, and spends the rest so that the least attention is lost.
/// Fails if the share is below the smallest.
CachePlan choosePlan(const Evidence& evidence, const PlanRules& rules, double share);

CachePlan uniformPlan(const Evidence& evidence, int window, int sink);
/// The widest single window whose cache is no larger than the plan's.
int uniformWindowFor(const Evidence& evidence, const CachePlan& plan);

} // namespace ga
