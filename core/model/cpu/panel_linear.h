#pragma once

#include "core/model/backend.h"

namespace ga {

/// Our own fp32 product, with all of a Finish fused. It is null unless the kernel's instruction set is AVX2,
/// the one on which it is measured to beat oneDNN.
std::unique_ptr<Linear> packPanels(const LinearWeights& weights);

} // namespace ga
