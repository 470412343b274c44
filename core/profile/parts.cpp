#include "core/profile/parts.h"

#include "core/profile/curves.h"

#include <algorithm>

namespace ga {
namespace {

bool belongs(const AttentionLayer& layer, const LayerCurves& curves, Part part)
{
    if (part == Part::Left || part == Part::Right)
        return hasSides(curves);
    return (layer.window > 0) == (part == Part::Windowed);
}

/// Adds each head's part of `values` to `sums`.
void addHeads(std::vector<double>& sums, const std::vector<float>& values, int heads)
{
    sums.resize(values.size() / heads);
    for (std::size_t first = 0; first < values.size(); first += sums.size())
        std::transform(sums.begin(), sums.end(), &values[first], sums.begin(), std::plus());
}

PartCurves curvesOf(const Profile& profile, Part part)
{
    PartCurves mean{part};
    std::vector<double> binned;
    std::vector<double> anchored;
    for (auto curves = profile.layers.begin(); const AttentionLayer& layer : measuredLayers(profile)) {
        if (const LayerCurves& own = *curves++; belongs(layer, own, part)) {
            mean.heads += layer.heads;
            mean.layers.push_back(layer);
            addHeads(mean.pairs, pairsOf(own, part), layer.heads);
            addHeads(binned, binnedOf(own, part), layer.heads);
            addHeads(anchored, own.anchored, layer.heads);
        }
    }
    if (mean.heads == 0)
        return mean;
    for (std::vector<double>* sums : {&mean.pairs, &binned, &anchored})
        std::ranges::transform(*sums, sums->begin(), [&](double sum) { return sum / mean.heads; });
    mean.binned.assign(binned.begin(), binned.end());
    mean.anchored.assign(anchored.begin(), anchored.end());
    mean.uniform = uniformPairsOf(profile, mean.layers);
    return mean;
}

} // namespace

std::string_view keyOf(Part part)
{
    constexpr std::string_view keys[] = {"windowed", "full", "left", "right"};
    return keys[static_cast<int>(part)];
}

std::string_view nameOf(Part part)
{
    constexpr std::string_view names[] = {"windowed layers", "full layers", "to the left", "to the right"};
    return names[static_cast<int>(part)];
}

std::vector<PartCurves> partsOf(const Profile& profile)
{
    const std::vector<AttentionLayer> layers = measuredLayers(profile);
    const auto full = std::ranges::count(layers, 0, &AttentionLayer::window);
    std::vector<PartCurves> parts;
    if (full > 0 && full < std::ssize(layers))
        parts = {curvesOf(profile, Part::Windowed), curvesOf(profile, Part::Full)};
    if (std::ranges::any_of(profile.layers, hasSides))
        parts.insert(parts.end(), {curvesOf(profile, Part::Left), curvesOf(profile, Part::Right)});
    return parts;
}

bool hasSides(const LayerCurves& curves)
{
    return !curves.leftPairs.empty() && !curves.rightPairs.empty() && !curves.leftBinned.empty() &&
           !curves.rightBinned.empty();
}

const std::vector<float>& pairsOf(const LayerCurves& curves, Part part)
{
    return part == Part::Left ? curves.leftPairs : part == Part::Right ? curves.rightPairs : curves.pairs;
}

const std::vector<float>& binnedOf(const LayerCurves& curves, Part part)
{
    return part == Part::Left ? curves.leftBinned : part == Part::Right ? curves.rightBinned : curves.binned;
}

} // namespace ga
