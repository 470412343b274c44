#pragma once

#include "core/decay/jackknife.h"

namespace ga {

/// The 95% percentile interval of γ from 2,000 resamples of the fitted points, which are the same on every
/// run. A resample that holds only one of them has no slope, and is left out.
Interval pointInterval(const Fit& fit);

} // namespace ga
