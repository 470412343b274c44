#include "core/decay/line.h"

#include <Eigen/Core>

namespace ga {

Moments& Moments::operator+=(const Moments& other)
{
    if (other.count == 0)
        return *this;
    const double share = other.count / (count + other.count);
    const double stepX = other.meanX - meanX;
    const double stepY = other.meanY - meanY;
    xx += other.xx + count * share * stepX * stepX;
    xy += other.xy + count * share * stepX * stepY;
    yy += other.yy + count * share * stepY * stepY;
    meanX += share * stepX;
    meanY += share * stepY;
    count += other.count;
    return *this;
}

Moments momentsOf(std::span<const double> x, std::span<const double> y)
{
    if (x.empty())
        return {};
    const Eigen::Map<const Eigen::ArrayXd> xs(x.data(), std::ssize(x));
    const Eigen::Map<const Eigen::ArrayXd> ys(y.data(), std::ssize(x));
    const double meanX = xs.mean();
    const double meanY = ys.mean();
    return {.count = static_cast<double>(x.size()),
            .meanX = meanX,
            .meanY = meanY,
            .xx = (xs - meanX).square().sum(),
            .xy = ((xs - meanX) * (ys - meanY)).sum(),
            .yy = (ys - meanY).square().sum()};
}

PowerLaw fitLine(const Moments& points, int minimum)
{
    // Less variance than this is the rounding of a flat curve, which has no R².
    constexpr double flat = 1e-24;

    if (points.count < minimum)
        return {};
    if (points.yy < flat * points.count)
        return {0, points.meanY, noValue};
    const double slope = points.xy / points.xx;
    return {-slope, points.meanY - slope * points.meanX, std::min(1.0, slope * points.xy / points.yy)};
}

} // namespace ga
