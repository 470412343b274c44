#include "core/model/mlp.h"

#include "core/model/tensor_names.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ga {
namespace {

/// The tokens that go to one expert, and the weight of its answer to each.
struct Assignment {
    std::vector<int> rows;
    std::vector<float> shares;
};

void routeToken(const Experts& experts, std::span<float> scores, int row,
                std::vector<Assignment>& assignments)
{
    const float top = std::ranges::max(scores);
    float total = 0;
    for (float& score : scores)
        total += score = std::exp(score - top);
    std::vector<int> order(scores.size());
    std::iota(order.begin(), order.end(), 0);
    // With a NaN there is no order. It goes on into the layer's output, where it is reported.
    if (std::isfinite(total))
        std::ranges::partial_sort(order, order.begin() + experts.perToken, std::greater(),
                                  [&](int expert) { return scores[expert]; });
    order.resize(experts.perToken);
    if (experts.normalise && std::isfinite(total))
        total = std::accumulate(order.begin(), order.end(), 0.0F,
                                [&](float sum, int expert) { return sum + scores[expert]; });
    for (const int expert : order) {
        assignments[expert].rows.push_back(row);
        assignments[expert].shares.push_back(scores[expert] / total);
    }
}

std::vector<Assignment> route(const Engine& engine, int index, const Matrix& in)
{
    const Layer& layer = engine.architecture.layers[index];
    const int count = layer.experts->count;
    const LoadedLinear router(engine, index, routerOf(layer));
    const Buffer logits = engine.backend.allocate(mlpTokens, count);
    std::vector<float> scores(logits.matrix.size());
    std::vector<Assignment> assignments(count);
    forEachBlock(in.rows, mlpTokens, [&](int first, int rows) {
        router(in.slice(first, rows), logits.matrix.slice(0, rows));
        engine.backend.download(logits.matrix.slice(0, rows), scores.data());
        for (int row = 0; row < rows; ++row)
            routeToken(*layer.experts,
                       std::span(scores).subspan(static_cast<std::size_t>(row) * count, count), first + row,
                       assignments);
    });
    return assignments;
}

} // namespace

LoadedMlp::LoadedMlp(const Engine& engine, int layer, const Mlp& mlp)
    : m_activation(engine.architecture.activation), m_up(engine, layer, mlp.up),
      m_down(engine, layer, mlp.down), m_inner(engine.backend.allocate(mlpTokens, mlp.up.outputs))
{
    if (mlp.gate) {
        m_gate.emplace(engine, layer, *mlp.gate);
        m_gates = engine.backend.allocate(mlpTokens, mlp.up.outputs);
    }
}

void LoadedMlp::operator()(const Matrix& in, const Matrix& out, Combine combine) const
{
    forEachBlock(in.rows, mlpTokens, [&](int first, int count) {
        const Matrix tokens = in.slice(first, count);
        const Matrix inner = m_inner.matrix.slice(0, count);
        if (m_gate) {
            const Matrix gates = m_gates.matrix.slice(0, count);
            (*m_gate)(tokens, gates, {m_activation});
            m_up(tokens, inner, {.factor = gates});
        } else {
            m_up(tokens, inner, {m_activation});
        }
        m_down(inner, out.slice(first, count), {.combine = combine});
    });
}

void addExperts(const Engine& engine, int layer, const Matrix& in, const Matrix& out)
{
    const std::vector<Assignment> assignments = route(engine, layer, in);
    const Buffer tokens = engine.backend.allocate(mlpTokens, in.columns);
    for (int expert = 0; expert < std::ssize(assignments); ++expert) {
        const Assignment& assignment = assignments[expert];
        if (assignment.rows.empty())
            continue;
        const LoadedMlp mlp(engine, layer, expertMlp(engine.architecture.layers[layer], expert));
        forEachBlock(static_cast<int>(assignment.rows.size()), mlpTokens, [&](int first, int count) {
            const auto rows = std::span(assignment.rows).subspan(first, count);
            const Matrix own = tokens.matrix.slice(0, count);
            engine.backend.gather(in, rows, own);
            mlp(own, own, Combine::Replace);
            engine.backend.scatter(own, rows, std::span(assignment.shares).subspan(first, count), out);
        });
    }
}

} // namespace ga
