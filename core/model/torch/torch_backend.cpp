#include "core/model/parallel.h"
#include "core/model/torch/torch_kernel.h"
#include "core/model/torch/torch_recurrence.h"
#include "core/model/torch_plugin.h"

#include <ATen/Context.h>
#include <ATen/DeviceAccelerator.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/index_select.h>
#include <ATen/ops/mm.h>
#include <ATen/ops/silu.h>
#include <torch/cuda.h>

namespace ga {
namespace {

void combineInto(const at::Tensor& out, const at::Tensor& result, Combine combine)
{
    if (combine == Combine::Replace)
        out.copy_(result);
    else
        out.add_(result);
}

at::Tensor activated(const at::Tensor& values, Activation activation)
{
    if (activation == Activation::Relu)
        return values.relu();
    if (activation == Activation::Silu)
        return at::silu(values);
    if (activation == Activation::SquaredRelu)
        return values.relu().square();
    if (activation == Activation::Sigmoid)
        return values.sigmoid();
    if (activation == Activation::ClampedPlusOne)
        return values.clamp(-7, 7).add(1);
    if (activation == Activation::ClampedSwish)
        return values.clamp_max(7).mul(values.clamp_max(7).mul(1.702).sigmoid());
    if (activation == Activation::None)
        return values;
    return at::gelu(values, activation == Activation::GeluTanh ? "tanh" : "none");
}

/// Weights go up in the type that they are stored in, through memory that the device can read directly.
at::Tensor weightsOn(at::Device device, const LinearWeights& weights)
{
    const Matrix& matrix = weights.matrix;
    if (matrix.data)
        return tensorOf(matrix, at::kCPU).to(device, at::kFloat, false, true);
    const at::ScalarType type = weights.storedType == ElementType::F16    ? at::kHalf
                                : weights.storedType == ElementType::Bf16 ? at::kBFloat16
                                                                          : at::kFloat;
    const at::Tensor whole = at::empty({matrix.rows, matrix.columns}, at::device(device).dtype(type));
    const int piece = std::max(1, (1 << 17) / matrix.columns);
    const int block = 128 * piece;
    for (int first = 0; first < matrix.rows; first += block) {
        const int count = std::min(block, matrix.rows - first);
        // libtorch does not hand this out again until the copy is done.
        const at::Tensor staged =
            at::empty({count, matrix.columns}, at::dtype(type).pinned_memory(device.is_cuda()));
        char* const bytes = static_cast<char*>(staged.data_ptr());
        const std::int64_t pieceBytes = staged.element_size() * piece * matrix.columns;
        inParallel((count + piece - 1) / piece, [&](std::ptrdiff_t index) {
            const int done = static_cast<int>(index) * piece;
            void* out = bytes + index * pieceBytes;
            if (weights.readStored)
                weights.readStored(first + done, std::min(piece, count - done), out);
            else
                weights.readRows(first + done, std::min(piece, count - done), static_cast<float*>(out));
        });
        whole.narrow(0, first, count).copy_(staged, true);
    }
    if (weights.readStored && !whole.isfinite().all().is_nonzero()) {
        std::vector<float> row(matrix.columns);
        for (int index = 0; index < matrix.rows; ++index)
            weights.readRows(index, 1, row.data()); // which names the tensor at fault
    }
    return whole.to(at::kFloat);
}

class TorchLinear : public Linear {
public:
    TorchLinear(const LinearWeights& weights, at::Device device, Precision precision)
        : m_device(device), m_precision(precision)
    {
        const at::Tensor stored = operand(weightsOn(device, weights));
        m_weights = weights.transposed ? stored : stored.t();
        if (!weights.bias.empty())
            m_bias = hostTensor<float>(weights.bias).to(device, at::kFloat, false, true);
    }

    void apply(const Matrix& in, const Matrix& out, const Finish& finish) const override
    {
        // As on the CPU, only the operands are rounded: the sums stay in fp32.
        const at::Tensor rows = operand(tensorOf(in, m_device));
        const at::Tensor product =
            rows.scalar_type() == at::kFloat ? rows.mm(m_weights) : at::mm(rows, m_weights, at::kFloat);
        if (m_bias.defined())
            product.add_(m_bias);
        const at::Tensor result = activated(product, finish.activation);
        if (finish.factor.data)
            result.mul_(tensorOf(finish.factor, m_device));
        combineInto(tensorOf(out, m_device), result, finish.combine);
    }

private:
    at::Tensor operand(const at::Tensor& values) const
    {
        if (m_precision == Precision::Fp32)
            return values;
        return values.to(at::kBFloat16).to(m_device.is_cpu() ? at::kFloat : at::kBFloat16);
    }

    at::Device m_device;
    Precision m_precision;
    at::Tensor m_weights; ///< [inputs, outputs]
    at::Tensor m_bias;
};

class TorchBackend : public Backend {
public:
    TorchBackend(at::Device device, Precision precision) : m_device(device), m_precision(precision) {}

    std::string name() const override { return m_device.is_cuda() ? "cuda" : "reference"; }
    Precision precision() const override { return m_precision; }

    std::optional<std::uint64_t> freeBytes() const override
    {
        if (m_device.is_cpu())
            return {};
        at::accelerator::emptyCache();
        return at::accelerator::getMemoryInfo(m_device.index()).first;
    }

    Buffer allocate(int rows, int columns) const override
    {
        const auto tensor =
            std::make_shared<at::Tensor>(at::empty({rows, columns}, at::device(m_device).dtype(at::kFloat)));
        return {tensor, {static_cast<float*>(tensor->data_ptr()), rows, columns}};
    }

    void upload(const float* values, const Matrix& out) const override
    {
        view(out).view(-1).copy_(hostTensor<float>({values, static_cast<std::size_t>(out.size())}));
    }

    void download(const Matrix& in, float* values) const override
    {
        tensorOf({values, in.rows, in.columns}, at::kCPU).copy_(view(in));
    }

    /// A NaN reaches both extremes, and finding those copies nothing.
    bool isFinite(const Matrix& in) const override
    {
        return in.size() == 0 ||
               view(in).max().isfinite().logical_and(view(in).min().isfinite()).is_nonzero();
    }

    std::unique_ptr<Linear> prepare(const LinearWeights& weights) const override
    {
        return std::make_unique<TorchLinear>(weights, m_device, m_precision);
    }

    bool readsRows() const override { return true; }

    void normalise(const Norm& norm, const Matrix& in, const Matrix& out, Combine combine) const override
    {
        // Each step makes a copy, so a whole batch is taken in blocks.
        const int block = std::max(1, (1 << 22) / in.columns);
        for (int first = 0; first < in.rows; first += block) {
            const int rows = std::min(block, in.rows - first);
            at::Tensor values = view(in.slice(first, rows)).view({-1, norm.size});
            if (norm.centred)
                values = values.sub(values.mean(1, true));
            values = values.mul(values.square().mean(1, true).add(norm.epsilon).rsqrt());
            if (!norm.weight.empty())
                values.mul_(onDevice<float>(norm.weight));
            if (!norm.bias.empty())
                values.add_(onDevice<float>(norm.bias));
            combineInto(view(out.slice(first, rows)).view({-1, norm.size}), values, combine);
        }
    }

    void clamp(const Matrix& values, float limit) const override { view(values).clamp_(-limit, limit); }

    void multiply(const Matrix& values, const Matrix& factors) const override
    {
        view(values).mul_(view(factors));
    }

    void join(const Matrix& own, const Matrix& common, const Matrix& out) const override
    {
        const int heads = (out.columns - own.columns) / common.columns;
        const at::Tensor joined = view(out).view({out.rows, heads, -1});
        joined.slice(2, 0, own.columns / heads).copy_(view(own).view({own.rows, heads, -1}));
        joined.slice(2, own.columns / heads).copy_(view(common).unsqueeze(1));
    }

    void convolve(const Filter& filter, const Matrix& in, const Matrix& out) const override
    {
        const at::Tensor weights = onDevice<float>(filter.weights).view({filter.size, -1});
        const at::Tensor sums = view(out).copy_(onDevice<float>(filter.bias));
        for (int back = 0; back < std::min(filter.size, in.rows); ++back)
            sums.slice(0, back).addcmul_(view(in).slice(0, 0, in.rows - back), weights[back]);
        sums.copy_(activated(sums, filter.activation));
    }

    void recur(const RecurrenceTask& task, const Job& job) const override
    {
        recurWithTorch(task, m_device, job);
    }

    void rotate(const Matrix& values, int headSize, int first, const Matrix& table,
                bool adjacentPairs) const override
    {
        const int pairs = table.columns / 2;
        const at::Tensor angles = view(table).unsqueeze(1);
        const at::Tensor cosines = angles.slice(2, 0, pairs);
        const at::Tensor sines = angles.slice(2, pairs);
        const at::Tensor heads =
            view(values).view({values.rows, -1, headSize}).narrow(2, first, table.columns);
        const at::Tensor x = adjacentPairs ? heads.slice(2, 0, table.columns, 2) : heads.slice(2, 0, pairs);
        const at::Tensor y = adjacentPairs ? heads.slice(2, 1, table.columns, 2) : heads.slice(2, pairs);
        const at::Tensor turnedX = x.mul(cosines).sub(y.mul(sines));
        const at::Tensor turnedY = y.mul(cosines).add(x.mul(sines));
        x.copy_(turnedX);
        y.copy_(turnedY);
    }

    AttentionSums attend(const AttentionTask& task, const Job& job) const override
    {
        return attendWithTorch(task, m_device, job);
    }

    void gather(const Matrix& in, std::span<const int> rows, const Matrix& out) const override
    {
        at::Tensor target = view(out);
        at::index_select_out(target, view(in), 0, onDevice(rows));
    }

    void scatter(const Matrix& in, std::span<const int> rows, std::span<const float> shares,
                 const Matrix& out) const override
    {
        view(out).index_add_(0, onDevice(rows), view(in).mul(onDevice(shares).unsqueeze(1)));
    }

private:
    at::Tensor view(const Matrix& matrix) const { return tensorOf(matrix, m_device); }

    template <typename T>
    at::Tensor onDevice(std::span<const T> values) const
    {
        return hostTensor(values).to(m_device);
    }

    at::Device m_device;
    Precision m_precision;
};

} // namespace

Backend* gammaAtlasTorchBackend(Device device, Precision precision)
{
    if (device != Device::Cuda)
        return new TorchBackend(at::kCPU, precision);
    // The environment can have libtorch round fp32 to TF32, or sum bf16 in bf16.
    at::globalContext().setAllowTF32CuBLAS(false);
    at::globalContext().setAllowBF16ReductionCuBLAS(false);
    return torch::cuda::is_available() ? new TorchBackend({at::kCUDA, 0}, precision) : nullptr;
}

} // namespace ga
