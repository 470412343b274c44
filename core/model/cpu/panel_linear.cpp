#include "core/model/cpu/panel_linear.h"

#include "core/attention/cpu/targets.h"
#include "core/model/memory.h"
#include "core/model/parallel.h"

#include <omp.h>

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/model/cpu/panel_linear.cpp"
#include <hwy/foreach_target.h>

#include "core/model/cpu/activation-inl.h"
#include "core/model/cpu/int8-inl.h"

#include <hwy/cache_control.h>

HWY_BEFORE_NAMESPACE();
namespace ga::HWY_NAMESPACE {

/// A thread takes a patch of the output, and goes through the inputs a stretch at a time. The patch's share
/// of a stretch stays in the second-level cache, and the weights of its columns in the third.
constexpr Index patchColumns = 48 * panelWidth;
constexpr Index longestStretch = 768; ///< words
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

/// Gives a form of floats the shape of Int8.
template <typename Form>
struct Floating : Form {
    static constexpr Index rows = blockRows;

    template <bool Right = false>
    static HWY_INLINE void encode(const float* from, Index count, float* to)
    {
        Form::encode(from, count, to);
    }
    static HWY_INLINE void multiply(const float* left, Index leftStride, const float* panel, Index depth,
                                    float* out, const float* ahead)
    {
        multiplyBlock<Form, rows, false, panelWidth / 8>(left, leftStride, panel, depth, out, panelWidth,
                                                         ahead);
    }
};

template <typename Form>
class PanelLinear : public Linear {
public:
    explicit PanelLinear(const LinearWeights& weights)
        : m_inputs(weights.inputs()), m_outputs(weights.outputs()), m_words(wordsFor<Form>(m_inputs)),
          m_panels(allocateBytes(sizeof(float) * m_words * roundUp(m_outputs))), m_bias(weights.bias)
    {
        m_bias.resize(roundUp(m_outputs));
        const Index each = panelWidth * (m_inputs + m_words);
        const auto spare = allocateBytes(sizeof(float) * each * omp_get_max_threads());
        inParallel(hwy::DivCeil(m_outputs, panelWidth), [&](Index index) {
            pack(weights, index * panelWidth, static_cast<float*>(spare.get()) + each * omp_get_thread_num());
        });
    }

    void apply(const Matrix& in, const Matrix& out, const Finish& finish) const override
    {
        const Cuts rows(in.rows, patchRows, Form::rows);
        // Narrower patches copy the input more often, but threads that have several each end together.
        const Index threads = omp_get_max_threads();
        const Index width =
            std::clamp(m_outputs * rows.count() / (8 * threads), 4 * panelWidth, patchColumns);
        const Cuts columns(m_outputs, width, panelWidth);
        const Index patches = rows.count() * columns.count();
        constexpr Index copySize = patchRows * copyStride;
        const auto copies = allocateBytes(sizeof(float) * copySize * threads);
        // The last patch of each thread is shared out in pieces, or the others would wait for half of it.
        constexpr Index pieces = 6;
        const Index whole = std::max<Index>(patches - threads, 0);
#pragma omp parallel for schedule(dynamic)
        for (Index task = 0; task < whole + (patches - whole) * pieces; ++task) {
            const Index patch = task < whole ? task : whole + (task - whole) / pieces;
            Span own = columns[patch / rows.count()];
            if (task >= whole) {
                const Cuts cuts(own.size(), hwy::DivCeil(own.size(), pieces * panelWidth) * panelWidth,
                                panelWidth);
                const Index piece = (task - whole) % pieces;
                if (piece >= cuts.count())
                    continue;
                own = {own.begin + cuts[piece].begin, own.begin + cuts[piece].end};
            }
            multiply(in, {out, finish, rows[patch % rows.count()], own},
                     static_cast<float*>(copies.get()) + copySize * omp_get_thread_num());
        }
    }

private:
    static constexpr Index patchRows = 10 * Form::rows;

    struct Patch {
        Matrix out;
        Finish finish;
        Span rows, columns;
    };

    /// [words, panelWidth]: the weights of the outputs from `column` on.
    float* panel(Index column) const { return static_cast<float*>(m_panels.get()) + column * m_words; }

    void pack(const LinearWeights& weights, Index column, float* spare) const
    {
        const Index width = std::min(panelWidth, m_outputs - column);
        const float* rows = spare;
        if (!weights.matrix.data)
            weights.readRows(static_cast<int>(column), static_cast<int>(width), spare);
        else if (weights.transposed)
            transpose(weights.matrix.data + column, m_outputs, m_inputs, width, spare, m_inputs);
        else
            rows = weights.matrix.data + column * m_inputs;
        float* words = spare + panelWidth * m_inputs;
        for (Index row = 0; Form::group > 1 && row < width; ++row)
            Form::template encode<true>(rows + row * m_inputs, m_inputs, words + row * m_words);
        fillPanel(Form::group > 1 ? words : rows, m_words, width, m_words, panel(column));
    }

    void multiply(const Matrix& in, const Patch& patch, float* copy) const
    {
        const Cuts stretches(m_inputs, longestStretch / Form::words * Form::group, Form::group);
        // Six rows of floats can be read where they are, unless they would share their cache sets.
        const bool inPlace = Form::group == 1 && Form::rows == 6 && m_inputs % 1024 != 0 &&
                             patch.rows.size() % Form::rows == 0;
        for (Index part = 0; part < stretches.count(); ++part) {
            const Span inputs = stretches[part];
            if (inPlace) {
                multiplyPanels(in.data + patch.rows.begin * m_inputs + inputs.begin, m_inputs, patch, inputs);
                continue;
            }
            // The last row is repeated to fill its block.
            for (Index row = 0; row < hwy::DivCeil(patch.rows.size(), Form::rows) * Form::rows; ++row) {
                const Index source = std::min(patch.rows.begin + row, patch.rows.end - 1);
                Form::encode(in.data + source * m_inputs + inputs.begin, inputs.size(),
                             copy + row * copyStride);
            }
            multiplyPanels(copy, copyStride, patch, inputs);
        }
    }

    /// Inlined, so that the copy's stride is a constant in the product.
    HWY_INLINE void multiplyPanels(const float* left, Index stride, const Patch& patch, Span inputs) const
    {
        for (Index column = patch.columns.begin; column < patch.columns.end; column += panelWidth)
            multiplyPanel(left, stride, patch, column, inputs);
    }

    HWY_INLINE void multiplyPanel(const float* left, Index stride, const Patch& patch, Index column,
                                  Span inputs) const
    {
        const Index depth = wordsFor<Form>(inputs.size());
        const float* weights = panel(column) + wordsFor<Form>(inputs.begin) * panelWidth;
        const float* next = weights + (column + panelWidth < m_outputs ? m_words * panelWidth : 0);
        for (Index block = 0, row = patch.rows.begin; row < patch.rows.end; ++block, row += Form::rows) {
            const Span rows{row, std::min(row + Form::rows, patch.rows.end)};
            for (Index at = rows.begin * m_outputs + column; at < rows.end * m_outputs; at += m_outputs) {
                for (Index line = 0; line < panelWidth; line += lineFloats) {
                    hwy::Prefetch(patch.out.data + at + line);
                    if (patch.finish.factor.data)
                        hwy::Prefetch(patch.finish.factor.data + at + line);
                }
            }
            HWY_ALIGN float sums[Form::rows * panelWidth];
            Form::multiply(left + block * Form::rows * stride, stride, weights, depth, sums,
                           next + block % 8 * depth * (panelWidth / 8));
            deliver(sums, patch, rows, column, inputs);
        }
    }

    /// Adds one block's sums over `inputs` to the output, and finishes it if they are the last.
    HWY_INLINE void deliver(const float* sums, const Patch& patch, Span rows, Index column, Span inputs) const
    {
        // Copies, or every store would make the compiler read them again.
        const Finish finish = patch.finish;
        float* const out = patch.out.data;
        const Index outputs = m_outputs;
        const bool first = inputs.begin == 0;
        const bool last = inputs.end == m_inputs;
        for (Index lane = 0; lane < std::min(panelWidth, outputs - column); lane += lanes) {
            const Index count = outputs - column - lane;
            const Vector bias = first ? hn::LoadU(floats, m_bias.data() + column + lane) : hn::Zero(floats);
            for (Index row = 0; row < rows.size(); ++row) {
                const Index at = (rows.begin + row) * outputs + column + lane;
                Vector value = hn::Add(hn::Load(floats, sums + row * panelWidth + lane), bias);
                if (!first || finish.combine == Combine::Add)
                    value = hn::Add(value, loadUpTo(out + at, count));
                if (last)
                    value = activated(value, finish.activation);
                if (last && finish.factor.data)
                    value = hn::Mul(value, loadUpTo(finish.factor.data + at, count));
                storeUpTo(value, out + at, count);
            }
        }
    }

    Index m_inputs, m_outputs, m_words;
    std::shared_ptr<void> m_panels;
    std::vector<float> m_bias;
};

std::unique_ptr<Linear> packFor(const LinearWeights& weights, Precision precision)
{
#if HWY_TARGET == HWY_AVX3
    if (precision == Precision::Int8 && __builtin_cpu_supports("avx512vnni"))
        return std::make_unique<PanelLinear<Int8<ByVnni>>>(weights);
    if (precision == Precision::Bf16)
        return std::make_unique<PanelLinear<Floating<Bf16>>>(weights);
#endif
#if HWY_TARGET == HWY_AVX2
    if (precision == Precision::Int8 && __builtin_cpu_supports("avxvnni"))
        return std::make_unique<PanelLinear<Int8<ByVnni>>>(weights);
#endif
    if (precision == Precision::Int8)
        return std::make_unique<PanelLinear<Int8<InShorts>>>(weights);
    return std::make_unique<PanelLinear<Floating<Fp32>>>(weights);
}

} // namespace ga::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ga {

HWY_EXPORT(packFor);

std::unique_ptr<Linear> packPanels(const LinearWeights& weights, Precision precision)
{
    return HWY_DYNAMIC_DISPATCH(packFor)(weights, precision);
}

} // namespace ga
#endif
