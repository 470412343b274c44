// One thread's work on a tile of queries. Compiled once for each instruction set, like vectors-inl.h.
//
// A tile is `tileRows` neighbouring queries of one head, against every key that they see. run() takes it
// through five steps while it is in cache, and then it is dropped:
//
//   score()        S[row, key] = query · key
//   weigh()        W = exp(S − the row's largest), in place; the row's sum, entropy, sink weight and peaks
//   addPairs()     A(d) needs the sum of P[i, i − d] over i, which is a diagonal of W, each row over its sum
//   readWeights()  the single weights that were asked for: the anchored taps, or a whole map
//   mix()          output = W × values, each row over its sum
//
// W is never divided through: each later step multiplies by the row's share, 1 / sum, as it reads it.
//
// Further sinks depend on all heads, so they are found first: judge() takes every 8th query through the first
// two steps.
#if defined(GA_TILE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef GA_TILE_INL_H
#undef GA_TILE_INL_H
#else
#define GA_TILE_INL_H
#endif

#include "core/attention/cpu/panels-inl.h"
#include "core/attention/sink_rule.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

HWY_BEFORE_NAMESPACE();
namespace ga::HWY_NAMESPACE {

/// Few enough that a tile's scores stay in the second-level cache at a few thousand tokens.
constexpr Index tileRows = 24;
/// Between them, a tile's blocks fetch the next panel of keys or values.
constexpr Index fetchEach = panelWidth * blockRows / tileRows;

/// A tile holds the weights of the inner keys only, and never normalised. The outer sinks are kept beside it,
/// and further ones are lifted out for a moment, so that its diagonals are the pairs with nothing to
/// subtract.
template <typename Form>
class Tile {
public:
    Tile(const AttentionTask& task, const Panels<Form>& panels, AttentionSums& sums)
        : m_task(task), m_panels(panels), m_sums(sums), m_length(task.length()), m_size(task.headSize()),
          m_valueSize(task.valueSize()), m_innerEnd(task.innerEnd()),
          // An odd number of cache lines keeps the rows out of each other's cache sets.
          m_stride(((m_length + 2 * margin + panelWidth) / 32 * 32) + 48),
          m_weights(allocateFloats(tileRows * m_stride)),
          m_queries(allocateFloats(std::max(tileRows, panelWidth) * m_size)),
          m_mixed(allocateFloats(tileRows * roundUp(m_valueSize))), m_diagonals(2 * (m_length + margin)),
          m_bias(task.keyBias.empty() && task.offsetBias.empty() ? 0 : 2 * (m_length + panelWidth)),
          m_received(task.findsSinks ? m_length : 0)
    {
    }

    /// One thread's share of the packing, which comes before any run().
    void pack(Index firstKey) { m_panels.pack(firstKey, m_queries.get()); }

    /// Adds to received() what `tileRows` judges give to the keys of their bands.
    void judge(int head, Index firstQuery)
    {
        weighQueries(head, firstQuery, sinkRule::stride, m_innerEnd);
        for (Index row = 0; row < m_rows; ++row) {
            const Index query = queryAt(row);
            const auto add = [&](Index low, Index high) {
                const Index end = std::min(high + 1, endKey(query));
                const float* from = weights(row);
                const float share = m_shares[row];
#pragma omp simd
                for (Index key = std::max(low, firstKey(query)); key < end; ++key)
                    m_received[key] += from[key] * share;
            };
            add(query - sinkRule::farthest, query - sinkRule::nearest);
            add(query + sinkRule::nearest, query + sinkRule::farthest);
        }
    }
    /// Starts the judging afresh. With `nearOnly`, judges see no farther than their bands, but for the first
    /// token. That is quicker, and can only raise a key's weight.
    void startJudging(bool nearOnly)
    {
        std::ranges::fill(m_received, 0.0);
        m_farthest = nearOnly ? sinkRule::farthest : m_length;
        m_head = -1;
    }
    const std::vector<double>& received() const { return m_received; }

    /// Once the sums have their `sinkKeys`, and before any run().
    void makeRoomForSinks()
    {
        startJudging(false);
        m_lifted.resize(tileRows * m_sums.sinkKeys.size());
        m_sinkTotals.resize(m_sums.sinkKeys.size());
    }
    const std::vector<double>& sinkTotals() const { return m_sinkTotals; }

    /// Tiles may come in any order, but a change of head costs a flush().
    void run(int head, Index firstQuery)
    {
        weighQueries(head, firstQuery, 1, m_length);
        liftSinks();
        addPairs();
        for (Index row = 0; row < m_rows; ++row)
            swapSinks(row);
        readWeights();
        if (m_task.output.data)
            mix();
    }

    /// Weighs the same queries here and in `before`, whose task has as many heads and tokens.
    void compare(Tile& before, int head, Index firstQuery, AttentionChange& change)
    {
        for (Tile* tile : {&before, this})
            tile->weighQueries(head, firstQuery, 1, m_length);
        const Index begin = std::min(m_begin, before.m_begin);
        const Index end = std::max(m_end, before.m_end);
        for (Index row = 0; row < m_rows; ++row) {
            for (Tile* tile : {&before, this}) { // the two may have different windows
                std::fill(tile->weights(row) + begin, tile->weights(row) + tile->m_begin, 0.0F);
                std::fill(tile->weights(row) + tile->m_end, tile->weights(row) + end, 0.0F);
            }
            float* rises = weights(row);
            float* falls = before.weights(row);
            const Vector own = hn::Set(floats, m_shares[row]);
            const Vector earlier = hn::Set(floats, before.m_shares[row]);
            Vector sum = hn::Zero(floats);
            for (Index key = begin; key < end; key += lanes) {
                const Vector rise = hn::Sub(hn::Mul(hn::Load(floats, rises + key), own),
                                            hn::Mul(hn::Load(floats, falls + key), earlier));
                hn::Store(rise, floats, rises + key);
                hn::Store(hn::Neg(rise), floats, falls + key);
                sum = hn::Add(sum, hn::Abs(rise));
            }
            float total = hn::ReduceSum(floats, sum);
            for (Index sink = 0; sink < 2; ++sink)
                total += std::abs(m_sinkWeights[row][sink] * m_shares[row] -
                                  before.m_sinkWeights[row][sink] * before.m_shares[row]);
            const Index at = head * m_length + queryAt(row);
            change.moved[at] = total / 2;
            change.gained[at] = glanceAt(largest(rises, begin, end));
            change.lost[at] = glanceAt(largest(falls, begin, end));
        }
    }

    /// Hands this thread's diagonal sums over to the head that they belong to.
    void flush()
    {
        if (m_head < 0)
            return;
        const Index distances = m_innerEnd - 1;
#pragma omp critical(gaDiagonals)
        for (Index distance = 0; distance < distances; ++distance) {
            const Index at = m_head * distances + distance;
            m_sums.distance[at] += double{*diagonal(-distance)} + (distance > 0 ? *diagonal(distance) : 0);
            if (m_task.encoder) {
                m_sums.behind[at] += *diagonal(-distance);
                m_sums.ahead[at] += *diagonal(distance);
            }
        }
        std::ranges::fill(m_diagonals, 0.0F);
    }

private:
    /// Zeros on both sides of each row, for the diagonals to run into.
    static constexpr Index margin = 96;
    static_assert(margin >= tileRows + 4 * lanes && margin % panelWidth == 0);

    /// The inner keys that a query sees are firstKey() … endKey() − 1.
    Index firstKey(Index query) const
    {
        return std::max({Index{1}, query - m_reach + 1, m_task.chunked ? query - query % m_task.window : 0});
    }
    Index endKey(Index query) const { return std::min(m_innerEnd, query + (m_task.encoder ? m_reach : 1)); }
    /// A row, indexed by key.
    float* weights(Index row) const { return m_weights.get() + row * m_stride + margin; }
    /// Sums are stored by key − query, which runs the same way as a row.
    float* diagonal(Index offset) { return m_diagonals.data() + m_length + margin + offset; }
    /// Sink 0 is the first token. Sink 1 is an encoder's last token, or a learned sink, which is no key.
    Index sinkKey(Index sink) const { return sink == 0 ? 0 : m_innerEnd; }
    Index sinks() const { return 1 + m_length - m_innerEnd; }
    const float* headRow(const Matrix& matrix, Index token, Index size) const
    {
        return matrix.row(static_cast<int>(token)) + m_keyHead * size;
    }

    Index queryAt(Index row) const { return m_first + row * m_step; }
    const float* queryOf(Index row) const
    {
        return m_task.queries.row(static_cast<int>(queryAt(row))) + m_head * m_size;
    }

    /// Of every `step`th query from `firstQuery` on, and before `endQuery`.
    void weighQueries(int head, Index firstQuery, Index step, Index endQuery)
    {
        if (head != m_head)
            startHead(head);
        m_first = firstQuery;
        m_step = step;
        m_rows = std::min(tileRows, (endQuery - firstQuery + step - 1) / step);
        m_begin = roundDown(firstKey(m_first));
        m_end = std::max(m_begin, roundUp(endKey(queryAt(m_rows - 1))));
        score();
        for (Index row = 0; row < tileRows; ++row)
            weigh(row);
    }

    std::span<float> lifted(Index row)
    {
        return std::span(m_lifted).subspan(row * m_sinkTotals.size(), m_sinksSeen[row].size());
    }
    void swapSinks(Index row)
    {
        for (float* aside = lifted(row).data(); const int key : m_sinksSeen[row])
            std::swap(weights(row)[key], *aside++);
    }

    /// A row's strongest keys other than sinks.
    struct Peaks {
        Peak all;         ///< but its value is the largest score of all the inner keys
        Peak others, far; ///< among the keys but the query's own, and among the far ones
    };

    /// One reading of the row gives all three, as it is taken in parts.
    Peaks peaksOf(Index row, Index begin, Index end)
    {
        const std::span<float> aside = lifted(row);
        std::ranges::fill(aside, hidden);
        swapSinks(row);
        const float* scores = weights(row);
        const Index query = queryAt(row);
        const auto within = [&](Index low, Index high) HWY_ATTR {
            return largest(scores, std::max(low, begin), std::min(high, end));
        };
        Peaks peaks;
        peaks.far = within(begin, query - Glance::far + 1);
        peaks.others = larger(peaks.far, within(query - Glance::far + 1, query));
        peaks.all = larger(peaks.others, {query < end ? scores[query] : hidden, query});
        if (m_task.encoder) {
            const Peak far = within(query + Glance::far, end);
            const Peak ahead = larger(within(query + 1, query + Glance::far), far);
            peaks = {larger(peaks.all, ahead), larger(peaks.others, ahead), larger(peaks.far, far)};
        }
        if (peaks.all.value == hidden && !aside.empty())
            peaks.all.first = query;
        for (const float score : aside)
            peaks.all.value = std::max(peaks.all.value, score);
        swapSinks(row);
        return peaks;
    }

    /// Leaves zeros in place of the further sinks' weights, and counts those as sink mass.
    void liftSinks()
    {
        for (Index row = 0; row < m_rows && !m_lifted.empty(); ++row) {
            const std::span<float> aside = lifted(row);
            std::ranges::fill(aside, 0.0F);
            swapSinks(row);
            double* totals = m_sinkTotals.data() + (m_sinksSeen[row].data() - m_sums.sinkKeys.data());
            float sum = 0;
            for (const float weight : aside) {
                sum += weight;
                *totals++ += weight * m_pairShares[row];
            }
            const Index at = m_head * m_length + queryAt(row);
            m_sums.sink[at] += m_sums.furtherSink[at] = sum * m_shares[row];
        }
    }

    void startHead(int head)
    {
        flush();
        m_head = head;
        m_keyHead = head / (m_task.heads / m_task.keyHeads());
        m_window = m_task.keyWindow(static_cast<int>(m_keyHead));
        // Inner keys that are kept lie apart from the window, so all are scored and weigh() hides the gap.
        m_reach = std::min<Index>(m_task.reach(), m_task.keptFirst > 1 ? m_length : m_window);
        m_reach = std::min(m_reach, m_farthest + 1);
        m_sinkReach = std::min<Index>(m_task.reach(), m_task.keptFirst > 0 ? m_length : m_window);
        m_adjustment = {m_task.scale, m_task.cap, m_task.slope(head, false)};
        if (!m_bias.empty()) {
            m_adjustment.biasByOffset = m_task.keyBias.empty();
            const Index before = m_adjustment.biasByOffset ? m_length - 1 : 0;
            const std::span all = m_adjustment.biasByOffset ? m_task.offsetBias : m_task.keyBias;
            std::ranges::copy(all.subspan(head * (before + m_length), before + m_length), m_bias.begin());
            m_adjustment.bias = m_bias.data() + before;
        }
        m_plain = m_task.cap == 0 && m_adjustment.slope == 0 && m_bias.empty();
    }

    /// A short last tile repeats its last query, so that the products need no special case.
    void score()
    {
        const Index words = wordsFor<Form>(m_size);
        for (Index row = 0; row < tileRows; ++row)
            Form::encode(queryOf(std::min(row, m_rows - 1)), m_size, m_queries.get() + row * words);
        for (Index key = m_begin; key < m_end; key += panelWidth) {
            const float* keys = m_panels.keys(m_keyHead, key);
            for (Index row = 0; row < tileRows; row += blockRows)
                multiplyBlock<Form, blockRows, false, fetchEach>(
                    m_queries.get() + row * words, words, keys, words, weights(row) + key, m_stride,
                    keys + words * (panelWidth + row / blockRows * fetchEach));
        }
    }

    /// On the same scale as the row's other scores; `hidden` if the query does not see that sink.
    float sinkScore(Index row, Index sink) const
    {
        const Index query = queryAt(row);
        const Index key = sinkKey(sink);
        if (sink == 1 && !m_task.sinkLogits.empty())
            return m_task.sinkLogits[m_head] / (m_plain ? m_task.scale : 1);
        if (sink >= sinks() || std::abs(query - key) >= (sink == 0 ? m_sinkReach : m_reach))
            return hidden;
        const float* left = queryOf(row);
        const float* right = headRow(m_task.keys, key, m_size);
        float product = 0;
#pragma omp simd reduction(+ : product)
        for (Index dimension = 0; dimension < m_size; ++dimension)
            product += left[dimension] * right[dimension];
        if (m_plain)
            return product;
        Adjustment adjustment = m_adjustment;
        adjustment.slope = m_task.slope(m_head, sink == 0);
        return hn::GetLane(adjustment.apply(hn::Set(floats, product), query, key));
    }

    /// Turns one row of dot products into weights, and records the row's statistics.
    void weigh(Index row)
    {
        float* scores = weights(row);
        const Index query = queryAt(row);
        const Index first = row < m_rows ? firstKey(query) : m_begin;
        const Index last = row < m_rows ? std::max(first, endKey(query)) : m_begin;
        const Index begin = roundDown(first);
        const Index end = roundUp(last);
        std::fill(scores + m_begin - margin, scores + begin, 0.0F);
        std::fill(scores + end, scores + m_end + margin, 0.0F);
        m_pairShares[row] = 0;
        if (row >= m_rows)
            return;

        for (Index key = begin; !m_plain && key < end; key += lanes)
            hn::Store(m_adjustment.apply(hn::Load(floats, scores + key), query, key), floats, scores + key);
        std::fill(scores + begin, scores + first, hidden);
        std::fill(scores + last, scores + end, hidden);
        const Index window = m_task.windowAt(static_cast<int>(query), static_cast<int>(m_window));
        if (const Index gap = std::max<Index>(first, m_task.keptFirst); gap <= query - window)
            std::fill(scores + gap, scores + query - window + 1, hidden);
        const auto firstSink = std::ranges::lower_bound(m_sums.sinkKeys, first);
        m_sinksSeen[row] = {firstSink, std::lower_bound(firstSink, m_sums.sinkKeys.end(), last)};
        const Peaks peaks = peaksOf(row, begin, last);

        // With e = log₂ W, the entropy of P = W / ΣW is ln ΣW − ln 2 · Σ(W e) / ΣW, so one pass gives both
        // sums.
        const std::array<float, 2> sinkScores = {sinkScore(row, 0), sinkScore(row, 1)};
        const float top = std::max({peaks.all.value, sinkScores[0], sinkScores[1]});
        const float factor = (m_plain ? m_task.scale : 1) * std::numbers::log2e_v<float>;
        RowSums sums = exponentiate(scores, begin, end, top, factor);
        for (Index sink = 0; sink < 2; ++sink) {
            const float exponent = (sinkScores[sink] - top) * factor;
            const float weight = m_sinkWeights[row][sink] = exponent > -126 ? std::exp2(exponent) : 0;
            sums.weights += weight;
            sums.exponents += weight > 0 ? weight * exponent : 0;
        }

        const float share = m_shares[row] = 1 / sums.weights;
        if (query > 0 && query < m_innerEnd)
            m_pairShares[row] = share;
        const Index at = m_head * m_length + query;
        if (m_task.encoder)
            m_sums.lastToken[at] = m_sinkWeights[row][1] * share;
        else if (!m_task.sinkLogits.empty())
            m_sums.learnedSink[at] = std::exchange(m_sinkWeights[row][1], 0.0F) * share;
        m_sums.sink[at] = (m_sinkWeights[row][0] + m_sinkWeights[row][1]) * share;
        m_sums.entropy[at] =
            std::isfinite(top) ? std::log(sums.weights) - std::numbers::ln2_v<float> * sums.exponents * share
                               : top;
        m_sums.peak[at] = static_cast<int>(std::abs(query - peaks.all.first));
        if (!m_task.findsGlances)
            return;
        const auto weightOf = [&](Peak peak) {
            return peak.value == hidden ? 0 : scores[peak.first] * share;
        };
        m_sums.glances[at] = glanceAt({weightOf(peaks.others), peaks.others.first});
        m_sums.farGlances[at] = glanceAt({weightOf(peaks.far), peaks.far.first});
    }

    /// Row r starts r keys later on the same diagonal, so the last row's first key sets where the walk
    /// begins.
    void addPairs()
    {
        const Index from = m_begin - (tileRows - 1);
        addDiagonals(weights(0) + from, m_stride, m_pairShares.data(), tileRows, diagonal(from - m_first),
                     m_end - from);
    }

    static Glance glanceAt(Peak peak)
    {
        return peak.value > 0 ? Glance{static_cast<int>(peak.first), peak.value} : Glance();
    }

    /// P[m_first + row, key].
    float weight(Index row, Index key) const
    {
        if (key == 0 || key == m_innerEnd)
            return m_sinkWeights[row][key == 0 ? 0 : 1] * m_shares[row];
        return key >= m_begin && key < m_end ? weights(row)[key] * m_shares[row] : 0;
    }

    void readWeights()
    {
        const auto& taps = m_task.taps;
        for (auto tap = std::ranges::lower_bound(taps, m_first, {}, &Tap::query);
             tap != taps.end() && tap->query < m_first + m_rows; ++tap)
            m_sums.taps[m_head * std::ssize(taps) + (tap - taps.begin())] =
                weight(tap->query - m_first, tap->key);
        for (Index row = 0; m_head == m_task.mapHead && row < m_rows; ++row) {
            for (Index key = 0; key < m_length; ++key)
                m_sums.map[(m_first + row) * m_length + key] = weight(row, key);
        }
    }

    /// Weights × values, a stretch of keys at a time so that both stay in the first-level cache.
    void mix()
    {
        constexpr Index stretch = 128;
        const Index width = roundUp(m_valueSize);
        std::fill_n(m_mixed.get(), tileRows * width, 0.0F);
        for (Index key = m_begin; key < m_end; key += stretch) {
            const Index count = std::min(stretch, m_end - key);
            HWY_ALIGN float words[tileRows * stretch / Form::group];
            for (Index row = 0; Form::group > 1 && row < tileRows; ++row)
                Form::encode(weights(row) + key, count, words + row * stretch / Form::group);
            const float* left = Form::group > 1 ? words : weights(0) + key;
            const Index stride = Form::group > 1 ? stretch / Form::group : m_stride;
            for (Index dimension = 0; dimension < width; dimension += panelWidth) {
                const float* values = m_panels.values(m_keyHead, key, dimension);
                for (Index row = 0; row < tileRows; row += blockRows)
                    multiplyBlock<Form, blockRows, true, fetchEach>(
                        left + row * stride, stride, values, count / Form::group,
                        m_mixed.get() + row * width + dimension, width,
                        values + stretch / Form::group * (panelWidth + row / blockRows * fetchEach));
            }
        }
        const float* firstSink = headRow(m_task.values, 0, m_valueSize);
        const float* lastSink = headRow(m_task.values, m_length - 1, m_valueSize);
        for (Index row = 0; row < m_rows; ++row) {
            const float* mixed = m_mixed.get() + row * width;
            float* out = m_task.output.row(static_cast<int>(m_first + row)) + m_head * m_valueSize;
            const float onFirst = m_sinkWeights[row][0];
            const float onLast = m_sinkWeights[row][1];
            const float share = m_shares[row];
#pragma omp simd
            for (Index at = 0; at < m_valueSize; ++at)
                out[at] = (mixed[at] + onFirst * firstSink[at] + onLast * lastSink[at]) * share;
        }
    }

    const AttentionTask& m_task;
    const Panels<Form>& m_panels;
    AttentionSums& m_sums;
    const Index m_length, m_size, m_valueSize, m_innerEnd, m_stride;
    FloatArray m_weights, m_queries, m_mixed;
    std::vector<float> m_diagonals, m_bias;
    std::vector<double> m_received, m_sinkTotals;
    std::vector<float> m_lifted; ///< [tileRows, further sinks]

    int m_head = -1;
    Index m_keyHead = 0;
    Index m_window = 0;                 ///< its key head's own
    Index m_reach = 0, m_sinkReach = 0; ///< how far inner keys, and the first token, may be seen from
    Index m_farthest = m_length;
    Adjustment m_adjustment;
    bool m_plain = true; ///< scores are only scaled, which the exponential can do

    Index m_first = 0, m_step = 1, m_rows = 0; ///< the tile's queries
    Index m_begin = 0, m_end = 0;              ///< whole panels that cover the inner keys which they see
    std::array<std::span<const int>, tileRows> m_sinksSeen; ///< the further sinks that each query sees
    std::array<std::array<float, 2>, tileRows> m_sinkWeights{};
    std::array<float, tileRows> m_shares{};     ///< 1 / each row's sum
    std::array<float, tileRows> m_pairShares{}; ///< the same, but 0 for a row that is not in any pair
};

} // namespace ga::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
