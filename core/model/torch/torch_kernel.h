#pragma once

#include "core/attention/task.h"
#include "core/base/job.h"

#include <ATen/core/Tensor.h>

namespace ga {

/// A tensor on a matrix's own memory.
at::Tensor tensorOf(const Matrix& matrix, at::Device device);

/// Attention in tiles of libtorch operations: the path for a GPU, and the check on the fused kernel.
AttentionSums attendWithTorch(const AttentionTask& task, at::Device device, const Job& job);

} // namespace ga
