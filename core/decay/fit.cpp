#include "core/decay/fit.h"

#include "core/decay/bins.h"
#include "core/decay/line.h"

#include <algorithm>
#include <numeric>

namespace ga {
namespace {

Fit fitAll(Curve points, Range range, int minimum)
{
    std::vector<double> distances;
    std::vector<double> x;
    std::vector<double> y;
    for (const CurvePoint& point : points) {
        distances.push_back(point.distance);
        x.push_back(std::log(point.distance));
        y.push_back(std::log(point.attention));
    }
    Fit fit{fitLine(momentsOf(x, y), minimum), range, std::move(points)};
    if (!fit.valid())
        return fit;
    for (std::size_t i = 0; i < x.size(); ++i)
        fit.residuals.push_back(y[i] - fit.logScale + fit.gamma * x[i]);
    fit.deltaR2 = fit.r2 - fitLine(momentsOf(distances, y), minimum).r2;
    return fit;
}

} // namespace

Grade gradeOf(double r2)
{
    if (std::isnan(r2))
        return Grade::None;
    if (r2 > 0.95)
        return Grade::Good;
    return r2 >= 0.85 ? Grade::Coarse : Grade::Poor;
}

std::string_view nameOf(Grade grade)
{
    constexpr std::string_view names[] = {"no fit", "poor", "coarse", "good"};
    return names[static_cast<int>(grade)];
}

Phase phaseOf(double gamma, Interval interval)
{
    if (std::isnan(gamma) || gamma == 1 || interval.spans(1))
        return Phase::Undecided;
    return gamma < 1 ? Phase::A : Phase::B;
}

std::string_view nameOf(Phase phase)
{
    constexpr std::string_view names[] = {"Phase A", "Phase B", "undecided"};
    return names[static_cast<int>(phase)];
}

Curve samplePoints(std::span<const double> attention, Range range, Sampling sampling)
{
    range = {std::max(range.low, 1), std::min(range.high, static_cast<int>(attention.size()) - 1)};
    Curve points;
    if (sampling == Sampling::EveryDistance) {
        for (int distance = range.low; distance <= range.high; ++distance)
            points.push_back({static_cast<double>(distance), attention[distance]});
    } else {
        for (const Bin& bin : binsOf(range)) {
            const auto values = attention.subspan(bin.distances.low, bin.size());
            points.push_back(
                {std::exp(bin.logDistance), std::reduce(values.begin(), values.end()) / bin.size()});
        }
    }
    std::erase_if(points, [](const CurvePoint& point) { return !(point.attention > attentionFloor); });
    return points;
}

Fit fitCurve(std::span<const double> attention, Range range, Sampling sampling)
{
    return fitAll(samplePoints(attention, range, sampling), range, minimumBins);
}

Fit fitPoints(const Curve& curve, Range range)
{
    Curve points;
    std::ranges::copy_if(curve, std::back_inserter(points), [&](const CurvePoint& point) {
        return point.distance >= range.low && point.distance <= range.high &&
               point.attention > attentionFloor;
    });
    if (!points.empty())
        range = {static_cast<int>(points.front().distance), static_cast<int>(points.back().distance)};
    return fitAll(std::move(points), range, minimumPoints);
}

} // namespace ga
