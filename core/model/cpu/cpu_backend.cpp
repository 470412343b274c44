#include "core/attention/cpu/kernel.h"
#include "core/base/error.h"
#include "core/base/plugin.h"
#include "core/base/vectors.h"
#include "core/model/backend.h"
#include "core/model/cpu/activation.h"
#include "core/model/cpu/onednn_plugin.h"
#include "core/model/cpu/panel_linear.h"
#include "core/model/cpu/recurrence.h"
#include "core/model/memory.h"

#include <algorithm>
#include <cmath>

// The loops here are bound by memory, so they are left to the compiler's own vectors.
namespace ga {
namespace {

GA_WIDE_VECTORS void normaliseRun(const Norm& norm, const float* weight, const float* bias, const float* in,
                                  float* out, Combine combine) noexcept
{
    const int size = norm.size;
    float sum = 0;
    if (norm.centred) {
#pragma omp simd reduction(+ : sum) simdlen(16)
        for (int at = 0; at < size; ++at)
            sum += in[at];
    }
    const float mean = sum / static_cast<float>(size);
    float squares = 0;
#pragma omp simd reduction(+ : squares) simdlen(16)
    for (int at = 0; at < size; ++at)
        squares += (in[at] - mean) * (in[at] - mean);
    // An overflow must show in the result, which dividing by infinity would hide.
    const float scale =
        std::isfinite(squares) ? 1 / std::sqrt(squares / static_cast<float>(size) + norm.epsilon) : squares;
    const auto normed = [=](int at) { return (in[at] - mean) * scale * weight[at] + bias[at]; };
    if (combine == Combine::Add) {
#pragma omp simd
        for (int at = 0; at < size; ++at)
            out[at] += normed(at);
        return;
    }
#pragma omp simd
    for (int at = 0; at < size; ++at)
        out[at] = normed(at);
}

GA_WIDE_VECTORS void addProducts(const float* one, const float* other, float* sums, int count) noexcept
{
#pragma omp simd
    for (int at = 0; at < count; ++at)
        sums[at] += one[at] * other[at];
}

template <std::ptrdiff_t Step>
void rotatePairs(float* xs, float* ys, const float* cosines, const float* sines, int pairs)
{
#pragma omp simd
    for (int pair = 0; pair < pairs; ++pair) {
        const float x = xs[pair * Step];
        const float y = ys[pair * Step];
        xs[pair * Step] = x * cosines[pair] - y * sines[pair];
        ys[pair * Step] = y * cosines[pair] + x * sines[pair];
    }
}

#ifdef __x86_64__
bool cpuHasBf16()
{
    return __builtin_cpu_supports("avx512bf16");
}

/// Its vectors are then no faster in bf16 than in fp32.
bool cpuHasAmx()
{
    return __builtin_cpu_supports("amx-bf16");
}
#else
bool cpuHasBf16()
{
    return false;
}

bool cpuHasAmx()
{
    return false;
}
#endif

/// Null where our own product serves as well, and in a package without oneDNN.
decltype(gammaAtlasOneDnnLinear)* oneDnnFor(Precision precision)
try {
    if (precision != Precision::Bf16 || !cpuHasAmx())
        return nullptr;
    return &pluginFunction<decltype(gammaAtlasOneDnnLinear)>("onednn", "gammaAtlasOneDnnLinear",
                                                             "AMX needs oneDNN");
} catch (const Error&) {
    return nullptr;
}

class CpuBackend : public Backend {
public:
    explicit CpuBackend(Precision precision)
        : m_precision(precision == Precision::Bf16 && !cpuHasBf16() ? Precision::Fp32 : precision),
          m_oneDnn(oneDnnFor(m_precision))
    {
    }

    std::string name() const override { return "cpu"; }
    Precision precision() const override { return m_precision; }

    Buffer allocate(int rows, int columns) const override
    {
        const std::shared_ptr<void> memory = allocateBytes(sizeof(float) * rows * columns);
        return {memory, {static_cast<float*>(memory.get()), rows, columns}};
    }

    void upload(const float* values, const Matrix& out) const override
    {
        std::copy_n(values, out.size(), out.data);
    }

    void download(const Matrix& in, float* values) const override { std::copy_n(in.data, in.size(), values); }
    bool isFinite(const Matrix& in) const override { return allFinite(in.data, in.size()); }

    std::unique_ptr<Linear> prepare(const LinearWeights& weights) const override
    {
        return m_oneDnn ? std::unique_ptr<Linear>(m_oneDnn(weights, m_precision))
                        : packPanels(weights, m_precision);
    }

    bool readsRows() const override { return !m_oneDnn; }

    void normalise(const Norm& norm, const Matrix& in, const Matrix& out, Combine combine) const override
    {
        const std::vector<float> weight =
            norm.weight.empty() ? std::vector<float>(norm.size, 1) : norm.weight;
        const std::vector<float> bias = norm.bias.empty() ? std::vector<float>(norm.size, 0) : norm.bias;
        const std::int64_t size = in.size();
#pragma omp parallel for
        for (std::int64_t at = 0; at < size; at += norm.size)
            normaliseRun(norm, weight.data(), bias.data(), in.data + at, out.data + at, combine);
    }

    void clamp(const Matrix& values, float limit) const override
    {
        const std::int64_t size = values.size();
#pragma omp parallel for simd
        for (std::int64_t at = 0; at < size; ++at)
            values.data[at] = std::clamp(values.data[at], -limit, limit);
    }

    void multiply(const Matrix& values, const Matrix& factors) const override
    {
#pragma omp parallel for
        for (int row = 0; row < values.rows; ++row) {
            const float* from = factors.row(factors.rows == 1 ? 0 : row);
            float* to = values.row(row);
            const bool one = factors.columns == 1;
#pragma omp simd
            for (int at = 0; at < (one ? 0 : values.columns); ++at)
                to[at] *= from[at];
#pragma omp simd
            for (int at = 0; at < (one ? values.columns : 0); ++at)
                to[at] *= from[0];
        }
    }

    void join(const Matrix& own, const Matrix& common, const Matrix& out) const override
    {
        const int heads = (out.columns - own.columns) / common.columns;
        const std::ptrdiff_t size = own.columns / heads;
#pragma omp parallel for
        for (int row = 0; row < out.rows; ++row) {
            float* to = out.row(row);
            for (int head = 0; head < heads; ++head)
                to = std::copy_n(common.row(row), common.columns,
                                 std::copy_n(own.row(row) + head * size, size, to));
        }
    }

    void convolve(const Filter& filter, const Matrix& in, const Matrix& out) const override
    {
#pragma omp parallel for
        for (int row = 0; row < in.rows; ++row) {
            float* to = out.row(row);
            std::ranges::copy(filter.bias, to);
            for (int back = 0; back < std::min(filter.size, row + 1); ++back)
                addProducts(filter.weights.data() + std::ptrdiff_t{back} * in.columns, in.row(row - back), to,
                            in.columns);
        }
        activate(out, filter.activation);
    }

    void recur(const RecurrenceTask& task, const Job& job) const override { recurOnCpu(task, job); }

    void rotate(const Matrix& values, int headSize, int first, const Matrix& table,
                bool adjacentPairs) const override
    {
        const int pairs = table.columns / 2;
#pragma omp parallel for
        for (int row = 0; row < values.rows; ++row) {
            const float* angles = table.row(row);
            for (int start = first; start < values.columns; start += headSize) {
                float* head = values.row(row) + start;
                if (adjacentPairs)
                    rotatePairs<2>(head, head + 1, angles, angles + pairs, pairs);
                else
                    rotatePairs<1>(head, head + pairs, angles, angles + pairs, pairs);
            }
        }
    }

    AttentionSums attend(const AttentionTask& task, const Job& job) const override
    {
        return attendOnCpu(task, job, m_precision != Precision::Fp32 && cpuHasBf16() && !cpuHasAmx());
    }

    void gather(const Matrix& in, std::span<const int> rows, const Matrix& out) const override
    {
#pragma omp parallel for
        for (int row = 0; row < out.rows; ++row)
            std::copy_n(in.row(rows[row]), in.columns, out.row(row));
    }

    void scatter(const Matrix& in, std::span<const int> rows, std::span<const float> shares,
                 const Matrix& out) const override
    {
#pragma omp parallel for
        for (int row = 0; row < in.rows; ++row) {
            const float* from = in.row(row);
            float* to = out.row(rows[row]);
            const float share = shares[row];
#pragma omp simd
            for (int at = 0; at < in.columns; ++at)
                to[at] += share * from[at];
        }
    }

private:
    Precision m_precision;
    decltype(gammaAtlasOneDnnLinear)* m_oneDnn;
};

} // namespace

std::unique_ptr<Backend> makeCpuBackend(Precision precision)
{
    return std::make_unique<CpuBackend>(precision);
}

} // namespace ga
