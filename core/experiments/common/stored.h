#pragma once

#include "core/base/json.h"
#include "core/decay/decay.h"

/// The values of a saved result, checked as they are read.
namespace ga::stored {

/// Above any real value, and low enough that sums and ranges of such values stay finite.
constexpr double huge = 1e100;

double within(const JsonView& view, double low = -huge, double high = huge);
double optionalNumber(const JsonView& view);
/// From 0 to 1. A sum of floats may pass 1 by its rounding.
double share(const JsonView& view);
std::vector<JsonView> itemsOf(const JsonView& list, std::size_t least, std::size_t most);
Interval intervalFrom(const JsonView& pair);
Range distancesFrom(const JsonView& pair);
/// What fitJson() wrote. It has no curve.
Decay decayFrom(const JsonView& view, CurveKind kind);

/// To so many significant digits, for numbers that are stored in bulk.
double rounded(double value, int digits);

template <typename Items>
json::array listJson(const Items& items)
{
    return json::array(items.begin(), items.end());
}

} // namespace ga::stored
