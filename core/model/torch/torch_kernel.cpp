#include "core/model/torch/torch_kernel.h"

#include "core/attention/sink_rule.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/special_entr.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <limits>

namespace ga {
namespace {

using Index = std::int64_t;

/// The columns of a tile: the first `kept` keys, and then those from `begin` to `end − 1`. No query of the
/// tile sees any other. The first token is always among them.
struct Keys {
    Index kept = 0;
    Index begin = 0;
    Index end = 0;
    at::Tensor positions;

    Index count() const { return kept + end - begin; }
    /// −1 for a key that is not among them.
    Index columnOf(Index key) const
    {
        return key < kept ? key : key >= begin && key < end ? kept + key - begin : -1;
    }
    /// Their part of a tensor that has all keys along `axis`.
    at::Tensor of(const at::Tensor& all, int axis) const
    {
        return kept == 0 ? all.narrow(axis, 0, end)
                         : at::cat({all.narrow(axis, 0, kept), all.narrow(axis, begin, end - begin)}, axis);
    }
};

/// How far back any head sees, apart from the first tokens that it keeps.
Index widestWindow(const AttentionTask& task)
{
    int widest = 0;
    for (int head = 0; head < task.keyHeads(); ++head)
        widest = std::max(widest, task.keyWindow(head));
    return std::min(widest, task.reach());
}

/// Copies `from`, wherever it lies, into host memory.
template <typename T>
void store(const at::Tensor& from, std::vector<T>& to)
{
    if (!to.empty())
        at::from_blob(to.data(), from.sizes(), at::dtype<T>()).copy_(from);
}

class TiledAttention {
public:
    TiledAttention(const AttentionTask& task, at::Device device)
        : m_task(task), m_device(device), m_length(task.length()),
          m_queries(byHead(task.queries, task.heads)), m_keys(byHead(task.keys, task.keyHeads())),
          m_diagonals(zeros({task.heads, 2 * m_length}, at::kDouble)), m_sink(zeros({task.heads, m_length})),
          m_lastColumn(zeros({task.heads, m_length})), m_entropy(zeros({task.heads, m_length})),
          m_peak(zeros({task.heads, m_length}, at::kInt)), m_taps(zeros({task.heads, std::ssize(task.taps)})),
          m_map(zeros({task.mapHead >= 0 ? m_length : 0, m_length})),
          m_furtherSink(zeros({task.heads, m_length})), m_sinkTotals(zeros({m_length}, at::kDouble)),
          m_glanceKeys(zeros({2, task.heads, m_length}, at::kInt)),
          m_glanceWeights(zeros({2, task.heads, m_length}))
    {
        std::vector<float> slopes;
        for (int head = 0; head < task.heads; ++head)
            slopes.insert(slopes.end(), {task.slope(head, true), task.slope(head, false)});
        m_slopes = uploaded(slopes).view({task.heads, 1, 2}).index_select(2, range(0, m_length).clamp_max(1));
        if (!task.keyWindows.empty()) {
            std::vector<Index> windows(task.heads);
            for (int head = 0; head < task.heads; ++head)
                windows[head] = task.keyWindow(head / (task.heads / task.keyHeads()));
            m_windows = uploaded(windows).view({task.heads, 1, 1});
        }
        if (!task.keyBias.empty())
            m_keyBias = uploaded({task.keyBias.begin(), task.keyBias.end()}).view({task.heads, 1, m_length});
        if (!task.offsetBias.empty())
            m_offsetBias = hostTensor(task.offsetBias).to(device).view({task.heads, -1});
        if (!task.sinkLogits.empty())
            m_sinkLogits = hostTensor(task.sinkLogits).to(device).view({task.heads, 1, 1});
    }

    /// Comes before any run(), and takes at most `rows` queries at a time.
    void findSinks(Index rows, const Job& job)
    {
        using namespace sinkRule;
        const at::Tensor received = zeros({m_length}, at::kDouble);
        for (Index first = firstJudge(m_task.encoder); first < m_task.innerEnd(); first += rows * stride) {
            job.check();
            const at::Tensor judges =
                at::arange(first, std::min<Index>(first + rows * stride, m_task.innerEnd()), stride,
                           at::device(m_device).dtype(at::kLong));
            const Keys keys = keysOf(first, std::min(first + rows * stride, m_length));
            const at::Tensor distance = judges.unsqueeze(1).sub(keys.positions).abs();
            const at::Tensor band = distance.ge(nearest).logical_and_(distance.le(farthest));
            const at::Tensor weights = softmax(judges, keys).narrow(2, 0, keys.count());
            received.index_add_(0, keys.positions, weights.sum(0).mul_(band).sum(0).to(at::kDouble));
        }
        std::vector<double> sums(m_length);
        store(received, sums);
        m_sinkKeys = sinksOf(sums, m_task.innerEnd(), m_task.heads, m_task.encoder);
        std::vector<float> isSink(m_length);
        for (const int key : m_sinkKeys)
            isSink[key] = 1;
        m_isSink = uploaded(isSink);
    }

    void run(Index first, Index rows)
    {
        const Keys keys = keysOf(first, first + rows);
        const at::Tensor whole = softmax(range(first, rows), keys);
        const at::Tensor weights = whole.narrow(2, 0, keys.count()); // [H, rows, keys]
        if (m_task.output.data) {
            const at::Tensor mixed =
                grouped(weights).bmm(keys.of(byHead(m_task.values, m_task.keyHeads()), 1));
            byHead(m_task.output, m_task.heads)
                .narrow(1, first, rows)
                .copy_(mixed.view({m_task.heads, rows, -1}));
        }
        m_entropy.narrow(1, first, rows).copy_(at::special_entr(whole).sum(2));
        m_sink.narrow(1, first, rows).copy_(weights.select(2, 0));
        const bool seesLastToken = keys.end > m_task.innerEnd();
        if (seesLastToken || m_sinkLogits.defined())
            m_lastColumn.narrow(1, first, rows).copy_(whole.select(2, -1));
        if (seesLastToken)
            m_sink.narrow(1, first, rows).add_(weights.select(2, -1));
        if (m_task.mapHead >= 0)
            m_map.narrow(0, first, rows).index_copy_(1, keys.positions, weights[m_task.mapHead]);
        readTaps(weights, first, keys);
        if (!m_sinkKeys.empty()) {
            const at::Tensor further = weights.mul(keys.of(m_isSink, 0));
            m_furtherSink.narrow(1, first, rows).copy_(further.sum(2));
            const at::Tensor inner =
                further.slice(1, std::max<Index>(0, 1 - first), m_task.innerEnd() - first);
            m_sinkTotals.index_add_(0, keys.positions, inner.sum(at::IntArrayRef{0, 1}).to(at::kDouble));
            weights.sub_(further);
        }
        if (m_task.findsGlances)
            readGlances(weights, first, keys);
        addPairs(weights, first, keys);
    }

    AttentionSums sums() const
    {
        const Index distances = m_task.innerEnd() - 1;
        const at::Tensor distance = m_diagonals.narrow(1, m_length + 1 - distances, distances).flip(1);
        AttentionSums sums(m_task);
        store(distance, sums.behind);
        store(m_diagonals.narrow(1, m_length, distances), sums.ahead);
        distance.slice(1, 1).add_(m_diagonals.slice(1, m_length + 1, m_length + distances));
        store(distance, sums.distance);
        store(m_sink.add(m_furtherSink), sums.sink);
        store(m_furtherSink, sums.furtherSink);
        sums.sinkKeys = m_sinkKeys;
        std::vector<double> totals(m_length);
        store(m_sinkTotals, totals);
        for (const int key : m_sinkKeys)
            sums.sinkTotals.push_back(totals[key]);
        store(m_lastColumn, m_task.encoder ? sums.lastToken : sums.learnedSink);
        store(m_entropy, sums.entropy);
        store(m_peak, sums.peak);
        store(m_taps, sums.taps);
        store(m_map, sums.map);
        std::vector<int> keys(2 * sums.glances.size());
        std::vector<float> weights(keys.size());
        store(m_glanceKeys, keys);
        store(m_glanceWeights, weights);
        for (std::size_t at = 0, count = sums.glances.size(); at < count; ++at) {
            sums.glances[at] = {keys[at], weights[at]};
            sums.farGlances[at] = {keys[count + at], weights[count + at]};
        }
        return sums;
    }

private:
    at::Tensor zeros(at::IntArrayRef shape, at::ScalarType type = at::kFloat) const
    {
        return at::zeros(shape, at::device(m_device).dtype(type));
    }

    template <typename T = float>
    at::Tensor uploaded(std::vector<T> values) const
    {
        return at::from_blob(values.data(), {std::ssize(values)}, at::dtype<T>()).clone().to(m_device);
    }

    at::Tensor range(Index first, Index count) const
    {
        return at::arange(first, first + count, at::device(m_device).dtype(at::kLong));
    }

    /// For the queries `first` … `end − 1`.
    Keys keysOf(Index first, Index end) const
    {
        const Index window = widestWindow(m_task);
        Keys keys{std::max(1, m_task.keptFirst), first - window + 1,
                  m_task.encoder ? std::min(end - 1 + window, m_length) : end};
        if (keys.begin <= keys.kept)
            keys.kept = keys.begin = 0;
        keys.positions = at::cat({range(0, keys.kept), range(keys.begin, keys.end - keys.begin)});
        return keys;
    }

    /// [heads, n, head size]
    at::Tensor byHead(const Matrix& matrix, int heads) const
    {
        return tensorOf(matrix, m_device).view({m_length, heads, -1}).transpose(0, 1);
    }

    /// [H, rows, x] → [key heads, rows of the whole group, x]
    at::Tensor grouped(const at::Tensor& heads) const
    {
        return heads.reshape({m_task.keyHeads(), -1, heads.size(2)});
    }

    /// [H, queries, keys], and one more column for a learned sink.
    at::Tensor softmax(const at::Tensor& queries, const Keys& keys) const
    {
        at::Tensor logits = scores(queries, keys);
        if (m_sinkLogits.defined())
            logits = at::cat({logits, m_sinkLogits.expand({-1, queries.size(0), 1})}, 2);
        return logits.softmax(2);
    }

    at::Tensor scores(const at::Tensor& queries, const Keys& keys) const
    {
        // Picking from a view that is not contiguous would first copy all of it.
        const at::Tensor scores = grouped(m_queries.transpose(0, 1).index_select(0, queries).transpose(0, 1))
                                      .bmm(keys.of(m_keys, 1).transpose(1, 2))
                                      .view({m_task.heads, -1, keys.count()})
                                      .mul_(m_task.scale);
        if (m_task.cap > 0)
            scores.div_(m_task.cap).tanh_().mul_(m_task.cap);
        if (m_keyBias.defined())
            scores.add_(keys.of(m_keyBias, 2));
        const at::Tensor behind = queries.unsqueeze(1).sub(keys.positions);
        const at::Tensor distance = behind.abs();
        if (m_offsetBias.defined())
            scores.add_(
                m_offsetBias.index_select(1, behind.neg().add(m_length - 1).flatten()).view_as(scores));
        scores.addcmul_(keys.of(m_slopes, 2), distance.to(at::kFloat), -1);

        const at::Tensor unseen = distance.ge(m_task.reach());
        if (!m_task.encoder)
            unseen.logical_or_(behind.lt(0));
        if (m_task.chunked)
            unseen.logical_or_(behind.gt(queries.remainder(m_task.window).unsqueeze(1)));
        constexpr float hidden = -std::numeric_limits<float>::infinity();
        if (m_windows.defined()) {
            const int step = m_task.windowStep;
            const at::Tensor early = queries.remainder(step).neg().add(step - 1).unsqueeze(1);
            const at::Tensor windows = m_windows.sub(early.mul(m_windows.lt(m_length)));
            scores.masked_fill_(behind.ge(windows).logical_and_(keys.positions.ge(m_task.keptFirst)), hidden);
        }
        return scores.masked_fill_(unseen, hidden);
    }

    void readTaps(const at::Tensor& weights, Index first, const Keys& keys)
    {
        std::vector<Index> places, sources;
        for (Index place = 0; const Tap& tap : m_task.taps) {
            if (tap.query >= first && tap.query < first + weights.size(1) && keys.columnOf(tap.key) >= 0) {
                places.push_back(place);
                sources.push_back((tap.query - first) * weights.size(2) + keys.columnOf(tap.key));
            }
            ++place;
        }
        if (!places.empty())
            m_taps.index_copy_(1, uploaded(places), weights.flatten(1).index_select(1, uploaded(sources)));
    }

    /// `weights` are without the further sinks.
    void readGlances(const at::Tensor& weights, Index first, const Keys& keys)
    {
        const Index rows = weights.size(1);
        const at::Tensor distance = range(first, rows).unsqueeze(1).sub(keys.positions).abs();
        const at::Tensor inner = keys.positions.gt(0).logical_and_(keys.positions.lt(m_task.innerEnd()));
        for (const int kind : {0, 1}) {
            const auto [weight, column] =
                weights.mul(distance.ge(kind == 0 ? 1 : Glance::far).logical_and_(inner)).max(2);
            m_glanceWeights[kind].narrow(1, first, rows).copy_(weight);
            m_glanceKeys[kind].narrow(1, first, rows).copy_(keys.positions.take(column));
        }
    }

    void addPairs(const at::Tensor& weights, Index first, const Keys& keys)
    {
        const Index begin = std::max<Index>(first, 1);
        const Index rows = std::min<Index>(first + weights.size(1), m_task.innerEnd()) - begin;
        if (rows <= 0)
            return;
        const Index columns = keys.count() - (keys.end > m_task.innerEnd() ? 1 : 0);
        const at::Tensor inner = weights.narrow(1, begin - first, rows).slice(2, 1, columns);
        // A row that sees only sinks has its peak at distance 0.
        const at::Tensor peaks = range(begin, rows).sub(keys.positions.take(inner.argmax(2).add(1))).abs();
        m_peak.narrow(1, begin, rows).copy_(m_sinkKeys.empty() ? peaks : peaks.mul(inner.amax(2).gt(0)));
        if (keys.kept > 1)
            addDiagonals(inner.slice(2, 0, keys.kept - 1), begin, 1);
        addDiagonals(inner.slice(2, std::max<Index>(keys.kept - 1, 0)), begin,
                     std::max<Index>(keys.begin, 1));
    }

    /// Of neighbouring queries and neighbouring keys.
    void addDiagonals(const at::Tensor& inner, Index firstQuery, Index firstKey)
    {
        const Index rows = inner.size(1);
        // With each row shifted one place further left than the one above, a diagonal becomes a column.
        const at::Tensor padded = at::constant_pad_nd(inner, {rows - 1, rows - 1}).contiguous();
        const Index diagonals = inner.size(2) + rows - 1;
        const at::Tensor skewed =
            padded.as_strided({m_task.heads, rows, diagonals}, {padded.stride(0), padded.size(2) + 1, 1});
        m_diagonals.narrow(1, m_length + firstKey - (firstQuery + rows - 1), diagonals).add_(skewed.sum(1));
    }

    const AttentionTask& m_task;
    at::Device m_device;
    Index m_length;
    at::Tensor m_queries, m_keys, m_slopes, m_keyBias, m_offsetBias, m_sinkLogits, m_windows;
    at::Tensor m_diagonals; ///< [H, 2n], by n + key − query
    at::Tensor m_sink;
    at::Tensor m_lastColumn; ///< of the softmax: an encoder's last token, or a learned sink
    at::Tensor m_entropy, m_peak, m_taps, m_map;
    at::Tensor m_furtherSink, m_sinkTotals, m_isSink; ///< the last two by key
    at::Tensor m_glanceKeys, m_glanceWeights;         ///< [2, H, n]: any, and far
    std::vector<int> m_sinkKeys;
};

} // namespace

at::Tensor tensorOf(const Matrix& matrix, at::Device device)
{
    return at::from_blob(matrix.data, {matrix.rows, matrix.columns}, at::device(device).dtype(at::kFloat));
}

AttentionSums attendWithTorch(const AttentionTask& task, at::Device device, const Job& job)
{
    TiledAttention attention(task, device);
    const Index length = task.length();
    // How many scores exist at once, over all heads, and the most queries that share them.
    const Index scores = Index{1} << (device.is_cpu() ? 22 : 24);
    const Index window = widestWindow(task);
    const Index mostRows = device.is_cpu() ? 64 : std::clamp<Index>(window, 256, 1024);
    const auto rowsAmong = [&](Index keys) {
        return std::clamp<Index>(scores / (task.heads * std::min(keys + task.keptFirst, length)), 1,
                                 mostRows);
    };
    if (task.findsSinks)
        attention.findSinks(rowsAmong(2 * window + sinkRule::stride * mostRows), job);
    const Index rows = rowsAmong(2 * window + mostRows);
    for (Index first = 0; first < length; first += rows) {
        job.check();
        attention.run(first, std::min(rows, length - first));
    }
    return attention.sums();
}

} // namespace ga
