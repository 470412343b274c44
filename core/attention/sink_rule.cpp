#include "core/attention/sink_rule.h"

#include <algorithm>

namespace ga::sinkRule {

std::vector<int> sinksOf(std::span<const double> received, int innerEnd, int heads, bool encoder)
{
    const auto judgesIn = [&](int low, int high) {
        low = std::max(low, 1);
        high = std::min(high, innerEnd - 1);
        return high < low ? 0 : high / stride - (low - 1) / stride;
    };
    std::vector<int> sinks;
    for (int key = 1; key < innerEnd; ++key) {
        const int judges =
            judgesIn(key + nearest, key + farthest) + (encoder ? judgesIn(key - farthest, key - nearest) : 0);
        if (judges >= fewestJudges && received[key] > threshold * judges * heads)
            sinks.push_back(key);
    }
    return sinks;
}

} // namespace ga::sinkRule
