#include "core/decay/line.h"

#include <Eigen/Core>

namespace ga {

PowerLaw fitLine(std::span<const double> x, std::span<const double> y, int minimum)
{
    // Less variance than this is the rounding of a flat curve, which has no R².
    constexpr double flat = 1e-24;

    const Eigen::Index count = std::ssize(x);
    if (count < minimum)
        return {};
    const Eigen::Map<const Eigen::ArrayXd> xs(x.data(), count);
    const Eigen::Map<const Eigen::ArrayXd> ys(y.data(), count);
    const double meanX = xs.mean();
    const double meanY = ys.mean();
    const double covariance = ((xs - meanX) * (ys - meanY)).mean();
    const double varianceY = (ys - meanY).square().mean();
    if (varianceY < flat)
        return {0, meanY, noValue};
    const double slope = covariance / (xs - meanX).square().mean();
    return {-slope, meanY - slope * meanX, std::min(1.0, slope * covariance / varianceY)};
}

} // namespace ga
