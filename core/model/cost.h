#pragma once

#include "core/model/architecture.h"
#include "core/model/rates.h"

namespace ga {

/// The size of a pass.
struct Workload {
    int length = 0; ///< of the longest sequence
    int sequences = 0;
    bool predicts = false;
    std::uint64_t reservedBytes = 0; ///< what the caller holds
};

struct MemoryPlan {
    int sequencesPerPart = 0;
    std::uint64_t bytes = 0; ///< the peak
};

/// Splits the batch so that it fits. Fails if even one sequence would not.
MemoryPlan planMemory(const Architecture& architecture, const Workload& work, const EngineOptions& options);

/// How many sequences a GPU with so much free memory takes at a time. It may be none.
int sequencesOnGpu(const Architecture& architecture, const Workload& work, const EngineOptions& options,
                   std::uint64_t freeBytes);

/// Two for each token and each linear weight that the attention of the last layer depends on, and four for
/// each pair that a head scores and each of its dimensions (two in the last layer, which mixes no values).
double profileFlops(const Architecture& architecture, const Workload& work);

/// What it adds to a profile's time to predict the next token at `positions` places in each sequence.
double predictionSeconds(const Architecture& architecture, const Workload& work, double positions,
                         const Rates& rates);

/// What a pass spends on reading and decoding weights, however few its tokens.
double loadSeconds(const Architecture& architecture);

/// Memory and time for a profile, its fits included.
RunEstimate estimateRun(const Architecture& architecture, const Workload& work, const EngineOptions& options,
                        const Rates& rates);

} // namespace ga
