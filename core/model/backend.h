#pragma once

#include "core/attention/task.h"
#include "core/base/job.h"
#include "core/checkpoint/tensor.h"
#include "core/model/architecture.h"
#include "core/model/engine_options.h"

#include <memory>
#include <optional>
#include <span>
#include <string>

/// The operations that a forward pass is made of. They know nothing about models.
namespace ga {

/// A matrix that owns its memory.
struct Buffer {
    std::shared_ptr<void> memory;
    Matrix matrix;
};

/// A linear map's weights in host memory.
struct LinearWeights {
    Matrix matrix; ///< [outputs, inputs], or the reverse if `transposed`
    bool transposed = false;
    std::vector<float> bias; ///< may be empty
    /// For a matrix with no data: writes `count` of its rows, from `first` on. Safe on several threads at
    /// once.
    std::function<void(int first, int count, float* out)> readRows = {};
    /// The same rows as they lie in the file, unchecked, if they are plain floats of `storedType`.
    std::function<void(int first, int count, void* out)> readStored = {};
    ElementType storedType = ElementType::F32;

    int inputs() const { return transposed ? matrix.rows : matrix.columns; }
    int outputs() const { return transposed ? matrix.columns : matrix.rows; }
};

/// What a result does to the values already in its output.
enum class Combine { Replace, Add };

/// What follows a product and its bias. At most one of the three is set.
struct Finish {
    Activation activation = Activation::None;
    Matrix factor; ///< if there is one, it multiplies the result, value by value
    Combine combine = Combine::Replace;
};

/// A linear map whose weights are ready for use.
class Linear {
public:
    virtual ~Linear() = default;
    virtual void apply(const Matrix& in, const Matrix& out, const Finish& finish) const = 0;
};

/// Normalises each run of `size` values, then applies the weight and the bias, if they are there.
struct Norm {
    int size = 0;
    bool centred = false;
    float epsilon = 0;
    std::vector<float> weight, bias;
};

/// A convolution of each channel with its own past.
struct Filter {
    int size = 0;
    std::vector<float> weights; ///< [size, channels], by how many tokens back
    std::vector<float> bias;
    Activation activation = Activation::None;
};

/// A recurrence on one sequence of n tokens. Each of H heads has a state S [key size, value size], which
/// starts at 0:
///
///     S ← decay · S;   S ← S + k ⊗ strength · (v − Sᵀk);   output = Sᵀq + skip · v
///
/// Without the delta rule, Sᵀk is not taken off.
struct RecurrenceTask {
    Matrix queries, keys;  ///< [n, key heads × key size]
    Matrix values, output; ///< [n, H × value size]
    int heads = 0;
    int keyHeads = 0;
    bool deltaRule = false;
    std::span<const float> logDecays, strengths; ///< [n, H], in host memory
    std::span<const float> skips;                ///< [H] or empty
};

class Backend {
public:
    virtual ~Backend() = default;

    /// "cpu", "cuda" or "reference".
    virtual std::string name() const = 0;
    /// That of the linear maps. Below fp32, attention's two products may be in bf16. Everything else is fp32.
    virtual Precision precision() const = 0;

    /// Of a device with memory of its own; otherwise nothing.
    virtual std::optional<std::uint64_t> freeBytes() const { return {}; }
    virtual Buffer allocate(int rows, int columns) const = 0;
    virtual void upload(const float* values, const Matrix& out) const = 0;
    virtual void download(const Matrix& in, float* values) const = 0;
    virtual bool isFinite(const Matrix& in) const = 0;

    virtual std::unique_ptr<Linear> prepare(const LinearWeights& weights) const = 0;
    /// Whether prepare() takes weights that are not transposed by their `readRows`.
    virtual bool readsRows() const { return false; }
    /// `in` may be `out`.
    virtual void normalise(const Norm& norm, const Matrix& in, const Matrix& out, Combine combine) const = 0;
    virtual void clamp(const Matrix& values, float limit) const = 0;
    /// Value by value. `factors` may have one row for all rows, or one column for all columns.
    virtual void multiply(const Matrix& values, const Matrix& factors) const = 0;
    /// Rotates every head of each row, from its dimension `first` on, by the same row of a rotaryTable().
    virtual void rotate(const Matrix& values, int headSize, int first, const Matrix& table,
                        bool adjacentPairs) const = 0;
    /// Each head of `out` is that of `own`, followed by the whole of `common`.
    virtual void join(const Matrix& own, const Matrix& common, const Matrix& out) const = 0;
    /// On one sequence.
    virtual void convolve(const Filter& filter, const Matrix& in, const Matrix& out) const = 0;
    virtual void recur(const RecurrenceTask& task, const Job& job) const = 0;
    virtual AttentionSums attend(const AttentionTask& task, const Job& job) const = 0;

    /// out[i] = in[rows[i]]
    virtual void gather(const Matrix& in, std::span<const int> rows, const Matrix& out) const = 0;
    /// out[rows[i]] += shares[i] · in[i], where no row is named twice.
    virtual void scatter(const Matrix& in, std::span<const int> rows, std::span<const float> shares,
                         const Matrix& out) const = 0;
};

/// Gives null where there is no such device.
using BackendMaker = std::function<std::unique_ptr<Backend>(Precision)>;

/// The backend's precision is fp32 if the device lacks the one asked for. A GPU is used only if it passes
/// selfCheck(). If `auto` passes over one, `notes` says why. `makeGpu` may stand in for CUDA.
std::unique_ptr<Backend> makeBackend(const EngineOptions& options, std::vector<std::string>& notes,
                                     const BackendMaker& makeGpu = {});

/// What becomes of a failure on the GPU: `auto` gets a note that says why the CPU is used, and `cuda` fails.
std::string noteOnGpuFailure(Device asked, const std::exception& failure);

std::unique_ptr<Backend> makeCpuBackend(Precision precision);

} // namespace ga
