#include "core/model/cpu/panel_linear.h"

#include "core/attention/cpu/targets.h"
#include "core/model/memory.h"

#include <omp.h>

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/model/cpu/panel_linear.cpp"
#include <hwy/foreach_target.h>

#include "core/model/cpu/activation-inl.h"

#include <hwy/cache_control.h>

HWY_BEFORE_NAMESPACE();
namespace ga::HWY_NAMESPACE {

/// A thread takes a patch of the output, and goes through the inputs a stretch at a time. The patch's share
/// of a stretch stays in the second-level cache, and the weights of its columns in the third.
constexpr Index patchRows = 10 * blockRows;
constexpr Index patchColumns = 48 * panelWidth;
constexpr Index longestStretch = 768;
constexpr Index lineFloats = 16;
/// An odd number of cache lines keeps the copied rows out of each other's cache sets.
constexpr Index copyStride = longestStretch + lineFloats;

/// Indices from `begin` to `end` − 1.
struct Span {
    Index begin = 0;
    Index end = 0;
    Index size() const { return end - begin; }
};

/// Cuts `total` into the fewest parts of at most `limit`, as equal as whole units allow.
class Cuts {
public:
    Cuts(Index total, Index limit, Index unit)
        : m_total(total), m_unit(unit), m_units(hwy::DivCeil(total, unit)),
          m_count(hwy::DivCeil(total, limit))
    {
    }

    Index count() const { return m_count; }
    Span operator[](Index part) const { return {edge(part), edge(part + 1)}; }

private:
    Index edge(Index part) const { return std::min(m_total, part * m_units / m_count * m_unit); }

    Index m_total, m_unit, m_units, m_count;
};

// Masked stores are slow on AMD, so only the last columns use them.
HWY_INLINE Vector loadUpTo(const float* from, Index count)
{
    return count >= lanes ? hn::LoadU(floats, from) : hn::LoadN(floats, from, count);
}

HWY_INLINE void storeUpTo(Vector values, float* to, Index count)
{
    if (count >= lanes)
        hn::StoreU(values, floats, to);
    else
        hn::StoreN(values, floats, to, count);
}

class PanelLinear : public Linear {
public:
    explicit PanelLinear(const LinearWeights& weights)
        : m_inputs(weights.inputs()), m_outputs(weights.outputs()),
          m_panels(allocateBytes(sizeof(float) * m_inputs * roundUp(m_outputs))), m_bias(weights.bias)
    {
        m_bias.resize(roundUp(m_outputs));
#pragma omp parallel for
        for (Index column = 0; column < m_outputs; column += panelWidth)
            pack(weights, column);
    }

    void apply(const Matrix& in, const Matrix& out, const Finish& finish) const override
    {
        const Cuts rows(in.rows, patchRows, blockRows);
        // Narrower patches copy the input more often, but threads that have several each end together.
        const Index threads = omp_get_max_threads();
        const Index width =
            std::clamp(m_outputs * rows.count() / (8 * threads), 4 * panelWidth, patchColumns);
        const Cuts columns(m_outputs, width, panelWidth);
        const Index patches = rows.count() * columns.count();
        constexpr Index copySize = patchRows * copyStride;
        const auto copies = allocateBytes(sizeof(float) * copySize * threads);
#pragma omp parallel for schedule(dynamic)
        for (Index patch = 0; patch < patches; ++patch)
            multiply(in, {out, finish, rows[patch % rows.count()], columns[patch / rows.count()]},
                     static_cast<float*>(copies.get()) + copySize * omp_get_thread_num());
    }

private:
    struct Patch {
        Matrix out;
        Finish finish;
        Span rows, columns;
    };

    /// [inputs, panelWidth]: the weights of the outputs from `column` on.
    float* panel(Index column) const { return static_cast<float*>(m_panels.get()) + column * m_inputs; }

    void pack(const LinearWeights& weights, Index column) const
    {
        const Index width = std::min(panelWidth, m_outputs - column);
        float* to = panel(column);
        if (width < panelWidth)
            std::fill_n(to, m_inputs * panelWidth, 0.0F);
        if (weights.transposed) {
            for (Index input = 0; input < m_inputs; ++input)
                std::copy_n(weights.matrix.data + input * m_outputs + column, width, to + input * panelWidth);
            return;
        }
        for (Index first = 0; first < m_inputs; first += 4 * lineFloats) {
            for (Index output = 0; output < width; ++output) {
                const float* from = weights.matrix.data + (column + output) * m_inputs;
                for (Index input = first; input < std::min(m_inputs, first + 4 * lineFloats); ++input)
                    to[input * panelWidth + output] = from[input];
            }
        }
    }

    void multiply(const Matrix& in, const Patch& patch, float* copy) const
    {
        const Cuts stretches(m_inputs, longestStretch, 1);
        for (Index part = 0; part < stretches.count(); ++part) {
            const Span inputs = stretches[part];
            // The last row is repeated to fill its block.
            for (Index row = 0; row < hwy::DivCeil(patch.rows.size(), blockRows) * blockRows; ++row) {
                const Index source = std::min(patch.rows.begin + row, patch.rows.end - 1);
                std::copy_n(in.data + source * m_inputs + inputs.begin, inputs.size(),
                            copy + row * copyStride);
            }
            for (Index column = patch.columns.begin; column < patch.columns.end; column += panelWidth)
                multiplyPanel(copy, patch, column, inputs);
        }
    }

    HWY_INLINE void multiplyPanel(const float* copy, const Patch& patch, Index column, Span inputs) const
    {
        const float* weights = panel(column) + inputs.begin * panelWidth;
        const float* next = weights + (column + panelWidth < m_outputs ? m_inputs * panelWidth : 0);
        for (Index block = 0, row = patch.rows.begin; row < patch.rows.end; ++block, row += blockRows) {
            const Span rows{row, std::min(row + blockRows, patch.rows.end)};
            for (Index at = rows.begin; at < rows.end; ++at)
                hwy::Prefetch(patch.out.data + at * m_outputs + column);
            HWY_ALIGN float sums[blockRows * panelWidth];
            multiplyBlock<false, true>(copy + block * blockRows * copyStride, copyStride, weights,
                                       inputs.size(), sums, panelWidth,
                                       next + block % 8 * inputs.size() * (panelWidth / 8));
            deliver(sums, patch, rows, column, inputs);
        }
    }

    /// Adds one block's sums over `inputs` to the output, and finishes it if they are the last.
    HWY_INLINE void deliver(const float* sums, const Patch& patch, Span rows, Index column, Span inputs) const
    {
        const Finish& finish = patch.finish;
        const bool first = inputs.begin == 0;
        const bool last = inputs.end == m_inputs;
        for (Index lane = 0; lane < std::min(panelWidth, m_outputs - column); lane += lanes) {
            const Index count = m_outputs - column - lane;
            const Vector bias = first ? hn::LoadU(floats, m_bias.data() + column + lane) : hn::Zero(floats);
            for (Index row = 0; row < rows.size(); ++row) {
                const Index at = (rows.begin + row) * m_outputs + column + lane;
                Vector value = hn::Add(hn::Load(floats, sums + row * panelWidth + lane), bias);
                if (!first || finish.combine == Combine::Add)
                    value = hn::Add(value, loadUpTo(patch.out.data + at, count));
                if (last)
                    value = activated(value, finish.activation);
                if (last && finish.factor.data)
                    value = hn::Mul(value, loadUpTo(finish.factor.data + at, count));
                storeUpTo(value, patch.out.data + at, count);
            }
        }
    }

    Index m_inputs, m_outputs;
    std::shared_ptr<void> m_panels;
    std::vector<float> m_bias;
};

std::unique_ptr<Linear> makePanelLinear([[maybe_unused]] const LinearWeights& weights)
{
    if constexpr (HWY_TARGET == HWY_AVX2)
        return std::make_unique<PanelLinear>(weights);
    return nullptr;
}

} // namespace ga::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ga {

HWY_EXPORT(makePanelLinear);

std::unique_ptr<Linear> packPanels(const LinearWeights& weights)
{
    return HWY_DYNAMIC_DISPATCH(makePanelLinear)(weights);
}

} // namespace ga
#endif
