#pragma once

#include "core/decay/fit.h"

namespace ga {

/// All that a line needs of its points. Those of two sets add up to those of both, and since they are taken
/// about the means, no digits are lost.
struct Moments {
    double count = 0;
    double meanX = 0, meanY = 0;
    double xx = 0, xy = 0, yy = 0; ///< sums of products of the deviations

    Moments& operator+=(const Moments& other);
};

Moments momentsOf(std::span<const double> x, std::span<const double> y);

/// Ordinary least squares of y on x, read as a power law: γ is minus the slope. There is no γ with fewer than
/// `minimum` points.
PowerLaw fitLine(const Moments& points, int minimum);

} // namespace ga
