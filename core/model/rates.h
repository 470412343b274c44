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

/// Lives as long as a forward pass, which takes every core.
class PassUnderWay {
public:
    PassUnderWay();
    ~PassUnderWay();
    PassUnderWay(const PassUnderWay&) = delete;
    PassUnderWay& operator=(const PassUnderWay&) = delete;
};

/// Times small pieces of work on a device, for a fifth of a second. The result is kept for later calls,
/// unless a pass ran meanwhile and so made it too slow.
Rates ratesOf(const EngineOptions& options);

} // namespace ga
