#include "core/decay/bootstrap.h"

#include "core/base/random.h"
#include "core/decay/line.h"
#include "core/decay/quantiles.h"

namespace ga {
namespace {

constexpr int resamples = 2000;
constexpr std::uint64_t seed = 0;

struct LogPoints {
    std::vector<double> x;
    std::vector<double> y;

    void add(double logDistance, double logAttention)
    {
        x.push_back(logDistance);
        y.push_back(logAttention);
    }
};

LogPoints logPointsOf(const Fit& fit)
{
    LogPoints points;
    for (const CurvePoint& point : fit.points)
        points.add(std::log(point.distance), std::log(point.attention));
    return points;
}

} // namespace

Interval pointInterval(const Fit& fit)
{
    if (!fit.valid())
        return {};
    const LogPoints all = logPointsOf(fit);
    const auto count = static_cast<int>(all.x.size());
    LogPoints drawn = all;
    Random random(seed);
    std::vector<double> gammas;
    for (int resample = 0; resample < resamples; ++resample) {
        bool varied = false;
        for (int i = 0; i < count; ++i) {
            const int pick = random.below(count);
            drawn.x[i] = all.x[pick];
            drawn.y[i] = all.y[pick];
            varied = varied || drawn.x[i] != drawn.x[0];
        }
        if (varied)
            gammas.push_back(fitLine(momentsOf(drawn.x, drawn.y), 2).gamma);
    }
    return {quantile(gammas, 0.025), quantile(gammas, 0.975)};
}

} // namespace ga
