#pragma once

#include <string_view>

/// What a smaller cache does to a model. Plans and cache types are held to the same thresholds.
namespace ga {

enum class Verdict { Safe, Lossy, Harmful };

struct VerdictLimit {
    double nats;   ///< the most that it may cost for each token
    double recall; ///< the least share of the full cache's recall that it must keep
};

constexpr VerdictLimit safeLimit{0.01, 0.95};
constexpr VerdictLimit lossyLimit{0.05, 0.85};

/// `nats` is a divergence, or a rise in loss. Recall counts only in a model that has some.
constexpr Verdict verdictOn(double nats, double recall, double fullRecall)
{
    constexpr double someRecall = 0.25;
    const auto within = [&](VerdictLimit limit) {
        return nats <= limit.nats && (fullRecall < someRecall || recall >= limit.recall * fullRecall);
    };
    return within(safeLimit) ? Verdict::Safe : within(lossyLimit) ? Verdict::Lossy : Verdict::Harmful;
}

constexpr std::string_view nameOf(Verdict verdict)
{
    return verdict == Verdict::Safe ? "safe" : verdict == Verdict::Lossy ? "lossy" : "harmful";
}

} // namespace ga
