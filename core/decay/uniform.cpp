#include "core/decay/uniform.h"

#include "core/attention/protocol.h"

#include <algorithm>
#include <map>

namespace ga {
namespace {

/// How many keys a query may see, negative for a chunk, with the share of layers where that is so.
std::map<int, double> sharesOf(std::span<const int> windows)
{
    constexpr int unlimited = std::numeric_limits<int>::max();
    if (windows.empty())
        return {{unlimited, 1}};
    std::map<int, double> shares;
    for (const int window : windows)
        shares[window != 0 ? window : unlimited] += 1.0 / static_cast<double>(windows.size());
    return shares;
}

/// Of a causal query.
int keysSeenBy(int query, int window)
{
    return window < 0 ? query % -window + 1 : std::min(query + 1, window);
}

double evenWeight(int key, int distance, int window)
{
    const int seen = window == 0 ? key + distance + 1 : keysSeenBy(key + distance, window);
    return distance < seen ? 1.0 / seen : 0;
}

void addCausalPairs(std::vector<double>& curve, int window, double share)
{
    // A row that sees k keys gives 1/k to each distance below k, but for that of the sink.
    const int distances = static_cast<int>(curve.size());
    std::vector<double> endingAt(distances);
    for (int query = 1; query <= distances; ++query)
        endingAt[std::min(keysSeenBy(query, window), query) - 1] += 1.0 / keysSeenBy(query, window);
    double rows = 0;
    for (int distance = distances - 1; distance >= 0; --distance) {
        rows += endingAt[distance];
        curve[distance] += share * rows / (distances - distance);
    }
}

void addEncoderPairs(std::vector<double>& curve, int window, double share)
{
    // Both sides are alike. To the left, distance d occurs in the rows from d + 1 on.
    const int distances = static_cast<int>(curve.size());
    const int length = distances + 2;
    double rows = 0;
    for (int distance = distances - 1; distance >= 0; --distance) {
        const int query = distance + 1;
        rows += 1.0 / (std::min(query + 1, window) + std::min(length - query, window) - 1);
        if (distance < window)
            curve[distance] += window >= length ? share / length : share * rows / (distances - distance);
    }
}

} // namespace

std::vector<double> uniformPairs(int length, bool encoder, std::span<const int> windows)
{
    std::vector<double> curve(pairDistances(length, encoder));
    for (const auto& [window, share] : sharesOf(windows))
        (encoder ? addEncoderPairs : addCausalPairs)(curve, encoder ? std::abs(window) : window, share);
    return curve;
}

double uniformAnchored(int distance, int anchorWidth, std::span<const int> windows)
{
    const int firstKey = Anchors::centre - anchorWidth / 2;
    double sum = 0;
    for (const auto& [window, share] : sharesOf(windows)) {
        for (int key = firstKey; key < firstKey + anchorWidth; ++key)
            sum += share * evenWeight(key, distance, window);
    }
    return sum / anchorWidth;
}

std::vector<double> uniformPairsWithout(std::span<const int> sinks, int length, int window)
{
    std::vector<double> curve = uniformPairs(length, false, {&window, 1});
    const int distances = static_cast<int>(curve.size());
    for (int distance = 0; distance < distances; ++distance) {
        int pairs = distances - distance;
        double sum = curve[distance] * pairs;
        for (const int key : sinks) {
            if (key + distance > distances)
                break;
            sum -= evenWeight(key, distance, window);
            --pairs;
        }
        curve[distance] = pairs > 0 ? std::max(sum, 0.0) / pairs : 0;
    }
    return curve;
}

double uniformAnchoredWithout(std::span<const int> sinks, int distance, int anchorWidth, int window)
{
    const int firstKey = Anchors::centre - anchorWidth / 2;
    double sum = 0;
    int kept = 0;
    for (int key = firstKey; key < firstKey + anchorWidth; ++key) {
        if (!std::ranges::binary_search(sinks, key)) {
            sum += evenWeight(key, distance, window);
            ++kept;
        }
    }
    return sum / std::max(kept, 1);
}

} // namespace ga
