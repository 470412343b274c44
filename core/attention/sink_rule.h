#pragma once

#include <span>
#include <vector>

/// Which keys of one layer and sequence are sinks, beside the first token and an encoder's last.
/// docs/method.md gives the reasons.
namespace ga::sinkRule {

/// A key is judged by every `stride`th query that lies `nearest` to `farthest` tokens from it.
constexpr int stride = 8;
constexpr int nearest = 64;
constexpr int farthest = 191;
constexpr int fewestJudges = 4;
/// Of the mean weight over those queries and the layer's heads. An ordinary key gets about 0.001.
constexpr double threshold = 0.02;

/// The judges are the multiples of `stride` from this one on, up to the last inner token.
constexpr int firstJudge(bool encoder)
{
    return encoder ? stride : nearest;
}

/// `received` is, by key, the sum of its weights from its judges in all heads. Keys from `innerEnd` on are
/// neither judged nor judges.
std::vector<int> sinksOf(std::span<const double> received, int innerEnd, int heads, bool encoder);

} // namespace ga::sinkRule
