#include "core/compare/movement.h"

#include "core/attention/cpu/kernel.h"
#include "core/base/error.h"
#include "core/base/random.h"
#include "core/checkpoint/decoded.h"
#include "core/model/model.h"
#include "core/profile/attention_map.h"
#include "core/profile/example_picker.h"

#include <numeric>
#include <utility>

namespace ga {
namespace {

/// One layer's heads.
std::span<HeadDiff> headsIn(Diff& diff, int layer)
{
    return std::ranges::equal_range(diff.heads, layer, {}, &HeadDiff::layer);
}

double meanMoved(const AttentionChange& change, std::size_t head, std::size_t length)
{
    const auto rows = std::span(change.moved).subspan(head * length, length);
    return std::accumulate(rows.begin(), rows.end(), 0.0) / static_cast<double>(length);
}

/// Of the pair that changed most.
void addMaps(MovedHead& head, Recording& a, Recording& b, const Job& job)
{
    constexpr int reach = 7;
    std::vector<Example> pairs = head.gained.strongest;
    std::ranges::copy(head.lost.strongest, std::back_inserter(pairs));
    if (pairs.empty())
        return;
    const Example pair = std::ranges::max(pairs, {}, &Example::weight);
    head.sequence = pair.sequence;
    for (const auto& [recording, weights] : {std::pair(&a, &head.a), {&b, &head.b}}) {
        AttentionTask task = recording->read(head.layer, pair.sequence);
        head.positions = positionsAround(pair, reach, task.length(), task.encoder);
        const std::vector<Tap> taps = tapsAmong(head.positions);
        task.taps = taps;
        const AttentionSums sums = attendOnCpu(task, job);
        const auto own = std::span(sums.taps).subspan(head.head * taps.size(), taps.size());
        weights->assign(own.begin(), own.end());
    }
}

/// A checkpoint may or may not have its model's own prefix, such as "transformer.".
const StoredTensor* twinOf(const std::string& name, const StoredTensor& tensor, const Checkpoint& others)
{
    const auto isTwin = [&](const auto& other) {
        return other.first.ends_with('.' + name) || name.ends_with('.' + other.first);
    };
    const auto found = others.contains(name) ? others.find(name) : std::ranges::find_if(others, isTwin);
    return found != others.end() && isFloat(tensor.type) && isFloat(found->second.type) &&
                   tensor.elements() > 0 && found->second.shape == tensor.shape
               ? &found->second
               : nullptr;
}

} // namespace

std::vector<MovedHead> addMovement(Diff& diff, Recording& a, Recording& b, const Input& input, const Job& job)
{
    constexpr std::size_t explained = 5;
    const TokenKinds kinds(input);
    const std::size_t length = input.length;
    std::vector<MovedHead> all;
    for (int layer = 0; layer < diff.layers; ++layer) {
        job.report("What moved", 1.0 * layer / diff.layers);
        const std::span<HeadDiff> heads = headsIn(diff, layer);
        std::vector gained(heads.size(), ExamplePicker(kinds));
        std::vector lost = gained;
        for (HeadDiff& head : heads)
            head.moved = 0;
        for (int sequence = 0; !heads.empty() && sequence < a.sequences(); ++sequence) {
            const AttentionChange change =
                compareOnCpu(a.read(layer, sequence), b.read(layer, sequence), job);
            for (std::size_t head = 0; head < heads.size(); ++head) {
                heads[head].moved += meanMoved(change, head, length) / a.sequences();
                gained[head].add(sequence, std::span(change.gained).subspan(head * length, length), {},
                                 input.length);
                lost[head].add(sequence, std::span(change.lost).subspan(head * length, length), {},
                               input.length);
            }
        }
        for (const HeadDiff& head : heads)
            all.push_back({layer, head.head, gained[head.head].picked(kinds), lost[head.head].picked(kinds)});
    }
    std::vector<MovedHead> leading;
    for (const HeadDiff* head : diff.leading()) {
        if (leading.size() < explained && head->moved >= HeadDiff::leastMoved)
            addMaps(leading.emplace_back(std::move(all[head - diff.heads.data()])), a, b, job);
    }
    return leading;
}

Checkpoint randomlyChanged(const Checkpoint& a, const Checkpoint& b, std::uint64_t seed)
{
    Checkpoint changed = a;
    std::size_t paired = 0;
    for (auto& [name, tensor] : changed) {
        const StoredTensor* twin = twinOf(name, tensor, b);
        if (!twin)
            continue;
        ++paired;
        const std::vector<std::int64_t> shape = tensor.shape;
        const std::int64_t columns = shape.empty() ? 1 : shape.back();
        // A sign goes by the weight's place and not by its tensor's name, so that tied tensors stay the same.
        const auto decode = [before = tensor, after = *twin, columns, seed](std::int64_t firstRow,
                                                                            std::int64_t rows, float* out) {
            std::vector<float> later(rows * columns);
            readFloats(before, firstRow * columns, rows * columns, out);
            readFloats(after, firstRow * columns, rows * columns, later.data());
            for (std::int64_t at = 0; at < rows * columns; ++at)
                out[at] = (Random(seed + firstRow * columns + at).next() & 1) != 0 ? later[at]
                                                                                   : 2 * out[at] - later[at];
        };
        tensor = decodedTensor({tensor, *twin}, {tensor.elements() / columns, columns}, decode);
        tensor.shape = shape;
    }
    if (2 * paired < a.size())
        fail("a control needs two models whose weights have the same names and shapes.");
    return changed;
}

void addControl(Diff& diff, Recording& a, Model& changed, const Input& input, const Job& job)
{
    std::vector<double> moved(diff.heads.size());
    Pass pass;
    for (std::size_t sequence = 0; std::cmp_less(sequence, a.sequences()); ++sequence)
        pass.sequences.push_back({std::span(input.ids).subspan(sequence * input.length, input.length)});
    pass.onScores = [&](int layer, int sequence, const AttentionTask& task) {
        const AttentionChange change = compareOnCpu(a.read(layer, sequence), task, job);
        for (const HeadDiff& head : headsIn(diff, layer))
            moved[&head - diff.heads.data()] += meanMoved(change, head.head, input.length) / a.sequences();
    };
    changed.run(pass, job);
    for (std::size_t head = 0; head < moved.size(); ++head)
        diff.heads[head].control = std::fmax(diff.heads[head].control, moved[head]);
}

} // namespace ga
