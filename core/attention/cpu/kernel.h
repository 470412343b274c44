#pragma once

#include "core/attention/task.h"
#include "core/base/job.h"

#include <string>
#include <vector>

namespace ga {

/// The fused kernel, on all of OpenMP's threads and the widest vectors that the CPU has.
/// `inBf16` rounds what goes into its two products, unless the scores are too large to bear that. It is only
/// for a CPU with AVX-512's bf16.
AttentionSums attendOnCpu(const AttentionTask& task, const Job& job, bool inBf16 = false);

/// Of two tasks with as many heads and tokens, and no output. It holds no more than a tile of either's
/// weights.
AttentionChange compareOnCpu(const AttentionTask& before, const AttentionTask& after, const Job& job);

/// The instruction sets that the kernel was built for and this CPU can run, best first.
std::vector<std::string> vectorTargets();
/// For tests: makes attention and the linear maps use one of them, or the best if `name` is empty.
void useVectorTarget(const std::string& name);

} // namespace ga
