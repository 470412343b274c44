#pragma once

#include "core/model/engine_options.h"

namespace ga {

/// How fast a device works.
struct Rates {
    double flops = 0; ///< a second, in the linear maps
    /// What attention takes beside its products: the softmax and the statistics. With small heads, that is
    /// most of a run.
    double secondsPerPair = 0;  ///< of a query and a key, in one head
    double secondsPerQuery = 0; ///< in one head
};

/// The first call for a device times small pieces of work on it, for a fifth of a second.
Rates ratesOf(const EngineOptions& options);

} // namespace ga
