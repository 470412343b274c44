#include "core/profile/collector.h"

#include "core/base/error.h"

#include <algorithm>
#include <utility>

namespace ga {

Collector::Collector(Profile& profile)
    : m_profile(profile), m_sequences(profile.input.sequences), m_distances(profile.distances()),
      m_bins(profile.bins()), m_anchors(profile.anchors()), m_binOf(m_distances), m_binSizes(m_bins),
      m_sequencePairs(m_sequences * m_distances)
{
    for (std::size_t distance = 1; distance < m_distances; ++distance)
        ++m_binSizes[m_binOf[distance] = binOf(static_cast<int>(distance))];

    // The kernel meets queries in order, so it wants the taps that way.
    for (const int distance : m_anchors.distances) {
        for (int key = m_anchors.firstKey; key < m_anchors.firstKey + m_anchors.width; ++key)
            m_taps.push_back({key + distance, key});
    }
    std::ranges::stable_sort(m_taps, {}, &Tap::query);
    for (const Tap& tap : m_taps)
        m_tapDistances.push_back(std::ranges::find(m_anchors.distances, tap.query - tap.key) -
                                 m_anchors.distances.begin());
}

bool Collector::add(int layer, int sequence, const AttentionSums& sums)
{
    OpenLayer& open = m_open[layer];
    if (sequence == 0) {
        open.number = layer;
        open.heads = m_profile.model.layerFacts[layer].heads;
        open.curves.binned.resize(open.heads * m_sequences * m_bins);
        open.curves.anchored.resize(open.heads * m_sequences * m_anchors.distances.size());
        open.curves.sequenceSink.resize(open.heads * m_sequences);
        open.curves.sequenceSelf.resize(open.heads * m_sequences);
        open.pairs.resize(open.heads * m_distances);
        open.peaks.resize(open.heads * m_distances);
        open.sink.resize(open.heads);
        open.entropy.resize(open.heads);
        open.lastToken.resize(sums.lastToken.empty() ? 0 : open.heads);
        open.learnedSink.resize(sums.learnedSink.empty() ? 0 : open.heads);
        open.furtherSink.resize(sums.furtherSink.empty() ? 0 : open.heads);
        if (!sums.glances.empty())
            open.examples.assign(open.heads,
                                 ExamplePicker(m_kinds ? *m_kinds : m_kinds.emplace(m_profile.input)));
        if (!sums.behind.empty()) {
            open.left = open.right = open.pairs;
            open.curves.leftBinned = open.curves.rightBinned = open.curves.binned;
        }
    }
    const Counts counts = countsWithout(sums.sinkKeys);
    for (std::size_t head = 0; head < open.heads; ++head)
        addHead(open, head, sequence, sums, counts);
    for (std::size_t index = 0; index < sums.sinkKeys.size(); ++index)
        open.sinks.push_back(
            {layer, sequence, sums.sinkKeys[index],
             static_cast<float>(sums.sinkTotals[index] / static_cast<double>(open.heads * m_distances))});
    if (sequence + 1 < m_profile.input.sequences)
        return false;
    std::ranges::copy(open.sinks, std::back_inserter(m_profile.sinks));
    m_profile.layers.push_back(closed(std::move(m_open.extract(layer).mapped())));
    return true;
}

Collector::Counts Collector::countsWithout(const std::vector<int>& sinkKeys) const
{
    // The inner keys are 1 … D. A distance d to the left has those up to D − d, and to the right those above
    // d.
    const auto inner = static_cast<int>(m_distances);
    const auto keptUpTo = [&](int key) {
        return key - static_cast<int>(std::ranges::upper_bound(sinkKeys, key) - sinkKeys.begin());
    };
    Counts counts;
    for (int distance = 0; distance < inner; ++distance) {
        counts.left.push_back(keptUpTo(inner - distance));
        counts.right.push_back(keptUpTo(inner) - keptUpTo(distance));
    }
    const int anchored =
        keptUpTo(m_anchors.firstKey + m_anchors.width - 1) - keptUpTo(m_anchors.firstKey - 1);
    for (const Tap& tap : m_taps)
        counts.taps.push_back(
            std::ranges::binary_search(sinkKeys, tap.key) ? 0 : 1 / static_cast<float>(anchored));
    return counts;
}

void Collector::addCurve(const std::vector<double>& means, std::size_t head, std::size_t sequence,
                         std::vector<double>& pairs, std::vector<float>& binned) const
{
    std::vector<double> bins(m_bins);
    for (std::size_t distance = 0; distance < m_distances; ++distance) {
        pairs[head * m_distances + distance] += means[distance];
        if (distance > 0)
            bins[m_binOf[distance]] += means[distance];
    }
    for (std::size_t bin = 0; bin < m_bins; ++bin)
        binned[(head * m_sequences + sequence) * m_bins + bin] =
            static_cast<float>(bins[bin] / std::max(m_binSizes[bin], 1));
}

void Collector::addHead(OpenLayer& layer, std::size_t head, std::size_t sequence, const AttentionSums& sums,
                        const Counts& counts)
{
    const std::size_t place = head * m_sequences + sequence;
    const auto meansOf = [&](const std::vector<double>& totals, const std::vector<int>& pairs) {
        std::vector<double> means(m_distances);
        for (std::size_t distance = 0; distance < m_distances; ++distance)
            means[distance] = totals[head * m_distances + distance] / std::max(pairs[distance], 1);
        return means;
    };
    std::vector<double> means = meansOf(layer.left.empty() ? sums.distance : sums.behind, counts.left);
    if (!layer.left.empty()) {
        const std::vector<double> right = meansOf(sums.ahead, counts.right);
        addCurve(means, head, sequence, layer.left, layer.curves.leftBinned);
        addCurve(right, head, sequence, layer.right, layer.curves.rightBinned);
        std::ranges::transform(means, right, means.begin(),
                               [](double one, double other) { return (one + other) / 2; });
    }
    addCurve(means, head, sequence, layer.pairs, layer.curves.binned);
    for (std::size_t distance = 0; distance < m_distances; ++distance)
        m_sequencePairs[sequence * m_distances + distance] += means[distance];
    layer.curves.sequenceSelf[place] = static_cast<float>(means[0]);

    for (std::size_t tap = 0; tap < m_taps.size(); ++tap)
        layer.curves.anchored[place * m_anchors.distances.size() + m_tapDistances[tap]] +=
            sums.taps[head * m_taps.size() + tap] * counts.taps[tap];

    // There are as many inner queries as there are distances.
    double sink = 0;
    for (std::size_t query = 1; query <= m_distances; ++query) {
        const std::size_t at = head * m_profile.input.length + query;
        sink += sums.sink[at];
        if (!layer.lastToken.empty())
            layer.lastToken[head] += sums.lastToken[at];
        if (!layer.learnedSink.empty())
            layer.learnedSink[head] += sums.learnedSink[at];
        if (!layer.furtherSink.empty())
            layer.furtherSink[head] += sums.furtherSink[at];
        layer.entropy[head] += sums.entropy[at];
        // A row with no finite score beside the sink's has no strongest key, and the kernel's index means
        // nothing.
        if (sums.peak[at] < 0 || std::cmp_greater_equal(sums.peak[at], m_distances))
            fail("layer {} gives attention scores that overflow, so there is nothing to fit. The checkpoint "
                 "is damaged, or its training diverged.",
                 layer.number);
        ++layer.peaks[head * m_distances + sums.peak[at]];
    }
    if (const std::size_t length = m_profile.input.length; !layer.examples.empty())
        layer.examples[head].add(
            static_cast<int>(sequence), std::span(sums.glances).subspan(head * length, length),
            std::span(sums.farGlances).subspan(head * length, length), static_cast<int>(m_distances) + 1);
    layer.sink[head] += sink;
    layer.curves.sequenceSink[place] = static_cast<float>(sink / static_cast<double>(m_distances));
}

LayerCurves Collector::closed(OpenLayer layer) const
{
    LayerCurves curves = std::move(layer.curves);
    const auto divided = [](const std::vector<double>& sums, std::size_t count) {
        std::vector<float> means(sums.size());
        std::ranges::transform(sums, means.begin(), [&](double sum) {
            return static_cast<float>(sum / static_cast<double>(count));
        });
        return means;
    };
    const std::size_t rows = m_sequences * m_distances;
    curves.pairs = divided(layer.pairs, m_sequences);
    std::ranges::transform(layer.examples, std::back_inserter(curves.examples), &ExamplePicker::picked);
    curves.leftPairs = divided(layer.left, m_sequences);
    curves.rightPairs = divided(layer.right, m_sequences);
    curves.sinkMass = divided(layer.sink, rows);
    curves.lastTokenMass = divided(layer.lastToken, rows);
    curves.furtherSinkMass = divided(layer.furtherSink, rows);
    curves.learnedSinkMass = divided(layer.learnedSink, rows);
    for (std::size_t head = 0; head < layer.heads; ++head) {
        curves.entropy.push_back(
            static_cast<float>(std::max(layer.entropy[head], 0.0) / static_cast<double>(rows)));
        // The lower median, from the counts of rows that peak at each distance.
        std::size_t median = 0;
        for (std::size_t passed = 0; (passed += layer.peaks[head * m_distances + median]) <= (rows - 1) / 2;)
            ++median;
        curves.peakDistance.push_back(static_cast<float>(median));
    }
    return curves;
}

void Collector::finish()
{
    const double heads = headCount(m_profile.model);
    for (const double sum : m_sequencePairs)
        m_profile.sequencePairs.push_back(static_cast<float>(sum / heads));
}

std::uint64_t Collector::bytesFor(const ModelFacts& model, const InputShape& shape)
{
    // Open layers take 12 bytes a point, and so do the curves with their file's bytes and their running sums.
    const std::uint64_t length = shape.length;
    const std::uint64_t perHead =
        12 * length + std::uint64_t{8} * shape.sequences * (binOf(shape.length) + 12);
    return perHead * headCount(model) * (model.encoder ? 3 : 1) + 20 * length * shape.sequences;
}

} // namespace ga
