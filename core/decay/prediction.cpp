#include "core/decay/prediction.h"

#include <numbers>

namespace ga {

using std::numbers::sqrt2;

double padeGamma(double theta, double length)
{
    return (theta - length / sqrt2) / (theta + length / sqrt2);
}

double horizon(double theta, double gamma)
{
    return std::abs(gamma) < 1 ? theta * (1 - gamma) * sqrt2 / (1 + gamma) : noValue;
}

double windowFor(double gamma, int length, double share)
{
    double total = 0;
    for (int distance = 1; distance <= length; ++distance)
        total += std::pow(distance, -gamma);
    if (std::isnan(gamma) || !std::isfinite(total))
        return noValue;
    double held = 0;
    int window = 0;
    while (held < share * total && window < length)
        held += std::pow(++window, -gamma);
    return window;
}

Prediction predict(double theta, int length, double share, double measuredGamma)
{
    const double gammaPade = padeGamma(theta, length);
    const double gamma = std::isnan(measuredGamma) ? gammaPade : measuredGamma;
    return {theta, length, share, gammaPade, horizon(theta, gamma), windowFor(gamma, length, share)};
}

} // namespace ga
