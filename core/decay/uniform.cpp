#include "core/decay/uniform.h"

#include "core/attention/protocol.h"

#include <algorithm>
#include <map>

namespace ga {
namespace {

/// How many keys a query may see, with the share of layers where that is so.
std::map<int, double> sharesOf(std::span<const int> windows)
{
    constexpr int unlimited = std::numeric_limits<int>::max();
    if (windows.empty())
        return {{unlimited, 1}};
    std::map<int, double> shares;
    for (const int window : windows)
        shares[window > 0 ? window : unlimited] += 1.0 / static_cast<double>(windows.size());
    return shares;
}

} // namespace

std::vector<double> uniformPairs(int length, bool encoder, std::span<const int> windows)
{
    const int distances = pairDistances(length, encoder);
    std::vector<double> curve(distances, encoder ? 1.0 / length : 0);
    if (encoder)
        return curve;
    for (const auto& [window, share] : sharesOf(windows)) {
        // Distance d occurs in the rows from d + 1 on, and row i spreads its weight over i + 1 keys.
        double rows = 0;
        for (int distance = distances - 1; distance >= 0; --distance) {
            rows += 1.0 / std::min(distance + 2, window);
            if (distance < window)
                curve[distance] += share * rows / (distances - distance);
        }
    }
    return curve;
}

double uniformAnchored(int distance, int anchorWidth, std::span<const int> windows)
{
    const int firstKey = Anchors::centre - anchorWidth / 2;
    double sum = 0;
    for (const auto& [window, share] : sharesOf(windows)) {
        for (int key = firstKey; key < firstKey + anchorWidth && distance < window; ++key)
            sum += share / std::min(distance + key + 1, window);
    }
    return sum / anchorWidth;
}

} // namespace ga
