#pragma once

#include "core/attention/matrix.h"
#include "core/model/architecture.h"

namespace ga {

/// In place, on all threads. On AVX2, oneDNN's fused forms take half as long as the product before them.
void activate(const Matrix& values, Activation activation);

} // namespace ga
