#include "core/profile/curves.h"

#include "core/base/error.h"
#include "core/decay/bins.h"

#include <algorithm>
#include <numeric>

namespace ga {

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
