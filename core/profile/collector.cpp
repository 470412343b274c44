#include "core/profile/collector.h"

#include "core/base/error.h"
#include "core/corpus/sequences.h"
#include "core/profile/sinks.h"

#include <zlib.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace ga {

namespace {

/// The members that are [H, B, …].
constexpr std::array bySequence{&LayerCurves::binned,       &LayerCurves::anchored,
                                &LayerCurves::sequenceSink, &LayerCurves::sequenceSelf,
                                &LayerCurves::leftBinned,   &LayerCurves::rightBinned};

/// Cuts or pads each head's part, from `had` sequences to `wanted`.
std::vector<float> resized(const std::vector<float>& values, std::size_t heads, std::size_t had,
                           std::size_t wanted)
{
    const std::size_t each = values.size() / heads / had;
    std::vector<float> result(heads * wanted * each);
    for (std::size_t head = 0; head < heads; ++head)
        std::copy_n(values.data() + head * had * each, std::min(had, wanted) * each,
                    result.data() + head * wanted * each);
    return result;
}

template <typename To, typename From>
std::vector<To> times(const std::vector<From>& values, double factor)
{
    std::vector<To> result(values.size());
    std::ranges::transform(values, result.begin(),
                           [&](double value) { return static_cast<To>(value * factor); });
    return result;
}

std::vector<std::int32_t> deflated(const std::vector<int>& counts)
{
    const uLong bytes = counts.size() * sizeof(int);
    uLongf size = ::compressBound(bytes);
    std::vector<std::int32_t> words(size / sizeof(int) + 1);
    if (::compress2(reinterpret_cast<Bytef*>(words.data()), &size,
                    reinterpret_cast<const Bytef*>(counts.data()), bytes, 1) != Z_OK)
        throw std::bad_alloc();
    words.resize((size + sizeof(int) - 1) / sizeof(int));
    words.shrink_to_fit();
    return words;
}

/// Without the counts, all rows are taken to peak at their median.
void restorePeaks(const LayerCurves& curves, std::int64_t rows, std::vector<int>& counts)
{
    const std::size_t heads = curves.peakDistance.size();
    const std::size_t distances = counts.size() / heads;
    uLongf size = counts.size() * sizeof(int);
    bool sound =
        curves.peakCounts.empty() || ::uncompress(reinterpret_cast<Bytef*>(counts.data()), &size,
                                                  reinterpret_cast<const Bytef*>(curves.peakCounts.data()),
                                                  curves.peakCounts.size() * sizeof(int)) == Z_OK;
    for (std::size_t head = 0; head < heads; ++head) {
        const std::span own = std::span(counts).subspan(head * distances, distances);
        if (curves.peakCounts.empty())
            own[std::min(static_cast<std::size_t>(curves.peakDistance[head]), distances - 1)] =
                static_cast<int>(rows);
        sound &=
            std::ranges::min(own) >= 0 && std::accumulate(own.begin(), own.end(), std::int64_t{0}) == rows;
    }
    if (!sound)
        fail("the profile's counts of peaks are damaged, so it cannot be extended. Profile the model again.");
}

} // namespace

Collector::Collector(const Profile& outline)
    : m_profile(outline), m_sequences(outline.input.sequences), m_distances(outline.distances()),
      m_bins(outline.bins()), m_anchors(outline.anchors()), m_binOf(m_distances), m_binSizes(m_bins),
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

const TokenKinds& Collector::kindsOf(const Input& input)
{
    std::erase_if(m_kinds, [&](const auto& entry) {
        return entry.first < input.sequences && std::cmp_less(input.sequences, m_sequences);
    });
    return m_kinds.try_emplace(input.sequences, input).first->second;
}

Collector::OpenLayer& Collector::opened(int layer)
{
    OpenLayer& open = m_open[layer];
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
    return open;
}

void Collector::resume(const Profile& earlier)
{
    const int sequences = earlier.input.sequences;
    const double rows = static_cast<double>(sequences) * static_cast<double>(m_distances);
    const TokenKinds seen(partOf(m_profile.input, 0, sequences));
    for (auto next = earlier.layers.begin(); const AttentionLayer& layer : attentionLayers(m_profile.model)) {
        const LayerCurves& curves = *next++;
        OpenLayer& open = opened(layer.number);
        for (const auto member : bySequence)
            open.curves.*member = resized(curves.*member, open.heads, sequences, m_sequences);
        open.pairs = times<double>(curves.pairs, sequences);
        open.left = times<double>(curves.leftPairs, sequences);
        open.right = times<double>(curves.rightPairs, sequences);
        open.sink = times<double>(curves.sinkMass, rows);
        open.lastToken = times<double>(curves.lastTokenMass, rows);
        open.learnedSink = times<double>(curves.learnedSinkMass, rows);
        open.furtherSink = times<double>(curves.furtherSinkMass, rows);
        open.entropy = times<double>(curves.entropy, rows);
        restorePeaks(curves, static_cast<std::int64_t>(rows), open.peaks);
        std::ranges::copy(sinksIn(earlier, layer.number), std::back_inserter(open.sinks));
        for (const HeadExamples& examples : curves.examples)
            open.examples.emplace_back(kindsOf(m_profile.input)).resume(examples, seen);
    }
    std::ranges::copy(times<double>(earlier.sequencePairs, headCount(m_profile.model)),
                      m_sequencePairs.begin());
}

void Collector::add(int layer, int sequence, const AttentionSums& sums)
{
    OpenLayer& open = opened(layer);
    open.lastToken.resize(sums.lastToken.empty() ? 0 : open.heads);
    open.learnedSink.resize(sums.learnedSink.empty() ? 0 : open.heads);
    open.furtherSink.resize(sums.furtherSink.empty() ? 0 : open.heads);
    if (!sums.glances.empty() && open.examples.empty())
        open.examples.assign(open.heads, ExamplePicker(kindsOf(m_profile.input)));
    for (std::vector<double>* side : {&open.left, &open.right})
        side->resize(sums.behind.size());
    for (std::vector<float>* side : {&open.curves.leftBinned, &open.curves.rightBinned})
        side->resize(sums.behind.empty() ? 0 : open.curves.binned.size());
    const Counts counts = countsWithout(sums.sinkKeys);
    for (std::size_t head = 0; head < open.heads; ++head)
        addHead(open, head, sequence, sums, counts);
    for (std::size_t index = 0; index < sums.sinkKeys.size(); ++index)
        open.sinks.push_back(
            {layer, sequence, sums.sinkKeys[index],
             static_cast<float>(sums.sinkTotals[index] / static_cast<double>(open.heads * m_distances))});
}

void Collector::close(int layer, Profile& profile)
{
    const OpenLayer& open = m_open.at(layer);
    std::ranges::copy(open.sinks, std::back_inserter(profile.sinks));
    profile.layers.push_back(curvesOf(open, profile.input));
    if (std::cmp_equal(profile.input.sequences, m_sequences))
        m_open.erase(layer);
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

LayerCurves Collector::curvesOf(const OpenLayer& layer, const Input& input)
{
    LayerCurves curves{.peakCounts = deflated(layer.peaks)};
    for (const auto member : bySequence)
        curves.*member = resized(layer.curves.*member, layer.heads, m_sequences, input.sequences);
    const auto divided = [](const std::vector<double>& sums, std::size_t count) {
        return times<float>(sums, 1 / static_cast<double>(count));
    };
    const std::size_t rows = input.sequences * m_distances;
    curves.pairs = divided(layer.pairs, input.sequences);
    for (const ExamplePicker& picker : layer.examples)
        curves.examples.push_back(picker.picked(kindsOf(input)));
    curves.leftPairs = divided(layer.left, input.sequences);
    curves.rightPairs = divided(layer.right, input.sequences);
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

void Collector::finish(Profile& profile) const
{
    profile.sequencePairs = times<float>(m_sequencePairs, 1.0 / headCount(m_profile.model));
    profile.sequencePairs.resize(profile.input.sequences * m_distances);
}

std::uint64_t Collector::bytesFor(const ModelFacts& model, const InputShape& shape)
{
    // Open layers take 12 bytes a point, and a round's curves 5 more.
    const std::uint64_t length = shape.length;
    const std::uint64_t perHead =
        18 * length + std::uint64_t{8} * shape.sequences * (binOf(shape.length) + 12);
    return perHead * headCount(model) * (model.encoder ? 3 : 1) + 20 * length * shape.sequences;
}

} // namespace ga
