#pragma once

#include "core/attention/matrix.h"
#include "core/model/architecture.h"

namespace ga {

/// In place, on all threads.
void activate(const Matrix& values, Activation activation);

} // namespace ga
