#pragma once

#include "core/model/backend.h"

namespace ga {

/// Our own product, with all of a Finish fused. It takes weights that are yet to be read.
std::unique_ptr<Linear> packPanels(const LinearWeights& weights, Precision precision);

} // namespace ga
