#pragma once

#include "core/decay/fit.h"

namespace ga {

/// Ordinary least squares of y on x, read as a power law: γ is minus the slope. There is no γ with fewer than
/// `minimum` points.
PowerLaw fitLine(std::span<const double> x, std::span<const double> y, int minimum);

} // namespace ga
