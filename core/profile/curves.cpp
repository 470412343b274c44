#include "core/profile/curves.h"

#include "core/base/error.h"
#include "core/decay/bins.h"
#include "core/decay/uniform.h"
#include "core/profile/loss_check.h"
#include "core/profile/sinks.h"

#include <algorithm>
#include <numeric>

namespace ga {
namespace {

/// Calls `visit(sinks, window, share)` for each of these layers' sequences that has sinks, with its share in
/// their mean curve.
template <typename Visit>
void forEachWithSinks(const Profile& profile, std::span<const AttentionLayer> layers, const Visit& visit)
{
    double heads = 0;
    for (const AttentionLayer& layer : layers)
        heads += layer.heads;
    for (const AttentionLayer& layer : layers) {
        if (profile.model.encoder || sinksIn(profile, layer.number).empty())
            continue;
        for (const std::vector<int>& sinks : sinkKeysIn(profile, layer.number)) {
            if (!sinks.empty())
                visit(sinks, layer.baselineWindow(), layer.heads / heads / profile.input.sequences);
        }
    }
}

} // namespace

std::vector<AttentionLayer> measuredLayers(const Profile& profile)
{
    std::vector<AttentionLayer> layers = attentionLayers(profile.model);
    layers.resize(std::min(layers.size(), profile.layers.size()));
    return layers;
}

std::vector<int> baselineWindows(std::span<const AttentionLayer> layers)
{
    int common = 0;
    for (const AttentionLayer& layer : layers)
        common = std::gcd(common, layer.heads);
    std::vector<int> windows;
    for (const AttentionLayer& layer : layers)
        windows.insert(windows.end(), layer.heads / common, layer.baselineWindow());
    return windows;
}

std::vector<double> uniformPairsOf(const Profile& profile, std::span<const AttentionLayer> layers)
{
    const int length = profile.input.length;
    std::vector<double> curve = uniformPairs(length, profile.model.encoder, baselineWindows(layers));
    forEachWithSinks(profile, layers, [&](std::span<const int> sinks, int window, double share) {
        const std::vector<double> with = uniformPairs(length, false, {&window, 1});
        const std::vector<double> without = uniformPairsWithout(sinks, length, window);
        for (std::size_t distance = 0; distance < curve.size(); ++distance)
            curve[distance] += share * (without[distance] - with[distance]);
    });
    return curve;
}

Curve uniformAnchoredOf(const Profile& profile, std::span<const AttentionLayer> layers)
{
    const int width = profile.run.anchorWidth;
    Curve curve;
    for (const int distance : profile.anchors().distances)
        curve.push_back(
            {static_cast<double>(distance), uniformAnchored(distance, width, baselineWindows(layers))});
    forEachWithSinks(profile, layers, [&](std::span<const int> sinks, int window, double share) {
        for (CurvePoint& point : curve) {
            const auto distance = static_cast<int>(point.distance);
            point.attention += share * (uniformAnchoredWithout(sinks, distance, width, window) -
                                        uniformAnchoredWithout({}, distance, width, window));
        }
    });
    // What the sums above leave of a weight that is 0.
    constexpr double rounding = 1e-15;
    std::erase_if(curve, [](const CurvePoint& point) { return point.attention < rounding; });
    return curve;
}

std::span<const float> headSlice(const AttentionLayer& layer, const std::vector<float>& values, int head)
{
    const std::size_t size = values.size() / layer.heads;
    return std::span(values).subspan(head * size, size);
}

Curve anchoredCurve(const Profile& profile, std::span<const float> values)
{
    Curve curve;
    for (const int distance : profile.anchors().distances)
        curve.push_back({static_cast<double>(distance), 0});
    for (std::size_t i = 0; i < values.size(); ++i)
        curve[i % curve.size()].attention += static_cast<double>(values[i]) / profile.input.sequences;
    return curve;
}

std::vector<float> meanAnchored(const Profile& profile)
{
    std::vector<double> mean(profile.input.sequences * profile.anchors().distances.size());
    double heads = 0;
    for (const AttentionLayer& layer : measuredLayers(profile))
        heads += layer.heads;
    for (const LayerCurves& layer : profile.layers) {
        for (std::size_t i = 0; i < layer.anchored.size(); ++i)
            mean[i % mean.size()] += layer.anchored[i] / heads;
    }
    return {mean.begin(), mean.end()};
}

std::vector<float> meanBinned(const Profile& profile, Range range)
{
    if (profile.sequencePairs.empty())
        return {};
    const std::size_t distances = profile.distances();
    const std::size_t columns = profile.bins();
    std::vector<float> binned(profile.input.sequences * columns);
    for (const Bin& bin : binsOf(range)) {
        for (int sequence = 0; sequence < profile.input.sequences; ++sequence) {
            const float* first = &profile.sequencePairs[sequence * distances + bin.distances.low];
            binned[sequence * columns + bin.index] =
                static_cast<float>(std::accumulate(first, first + bin.size(), 0.0) / bin.size());
        }
    }
    return binned;
}

Decay modelPairsFit(const Profile& profile, Range range, int sequences)
{
    std::vector<double> mean(profile.distances());
    for (std::size_t index = 0; index < mean.size() * sequences; ++index)
        mean[index % mean.size()] += static_cast<double>(profile.sequencePairs[index]) / sequences;
    Decay decay{.fit = fitCurve(mean, range), .graded = !isGuessing(profile)};
    std::vector<float> binned = meanBinned(profile, range);
    binned.resize(static_cast<std::size_t>(sequences) * profile.bins());
    decay.ci = pairsInterval(SequenceJackknife(sequences), decay.fit, binned);
    return decay;
}

Decay pairsDecay(std::span<const double> attention, std::span<const double> uniform, Range range,
                 Sampling sampling)
{
    const Range all{1, static_cast<int>(attention.size()) - 1};
    return {.kind = CurveKind::Pairs,
            .sampling = sampling,
            .curve = samplePoints(attention, all, Sampling::EveryDistance),
            .fit = fitCurve(attention, range, sampling),
            .uniform = samplePoints(uniform, all, Sampling::EveryDistance),
            .uniformGamma = fitCurve(uniform, range, sampling).gamma};
}

std::vector<int> binnedColumns(const Fit& fit)
{
    std::vector<int> columns;
    columns.reserve(fit.points.size());
    for (const CurvePoint& point : fit.points)
        columns.push_back(binOf(static_cast<int>(std::lround(point.distance))));
    return columns;
}

std::vector<int> anchoredColumns(const Profile& profile, const Fit& fit)
{
    const std::vector<int> distances = profile.anchors().distances;
    std::vector<int> columns;
    columns.reserve(fit.points.size());
    for (const CurvePoint& point : fit.points)
        columns.push_back(static_cast<int>(std::ranges::find(distances, point.distance) - distances.begin()));
    return columns;
}

Interval pairsInterval(const SequenceJackknife& jackknife, const Fit& fit, std::span<const float> binned)
{
    return binned.empty() ? Interval() : jackknife.interval(fit, binnedColumns(fit), binned);
}

Interval anchoredInterval(const Profile& profile, const SequenceJackknife& jackknife, const Fit& fit,
                          std::span<const float> values)
{
    return jackknife.interval(fit, anchoredColumns(profile, fit), values);
}

} // namespace ga
