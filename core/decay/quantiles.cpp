#include "core/decay/quantiles.h"

#include <algorithm>

namespace ga {
namespace {

void dropMissing(std::vector<double>& values)
{
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
}

} // namespace

double quantile(std::vector<double> values, double share)
{
    dropMissing(values);
    if (values.empty())
        return noValue;
    const double rank = share * static_cast<double>(values.size() - 1);
    const auto below = values.begin() + static_cast<std::ptrdiff_t>(rank);
    std::nth_element(values.begin(), below, values.end());
    if (below + 1 == values.end())
        return *below;
    return std::lerp(*below, *std::min_element(below + 1, values.end()), rank - std::floor(rank));
}

Quartiles quartilesOf(std::vector<double> values)
{
    dropMissing(values);
    return {.count = static_cast<int>(values.size()),
            .lowest = quantile(values, 0),
            .lower = quantile(values, 0.25),
            .median = quantile(values, 0.5),
            .upper = quantile(values, 0.75),
            .highest = quantile(values, 1)};
}

} // namespace ga
