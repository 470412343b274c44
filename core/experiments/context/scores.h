#pragma once

#include "core/experiments/context/context.h"
#include "core/experiments/context/haystack.h"

namespace ga {

/// The loss goes on from `lossBefore`, by its change on the haystacks that `before` has too.
AtLength summaryOf(int length, std::span<const Trial> trials, std::span<const Trial> before,
                   double lossBefore);

/// Whether the length of look-up or of copying hangs on the curve's last point, whose interval leaves it
/// open.
bool isUndecided(const ContextResult& result, const ContextCurve& curve);
/// Whether both have all but ended there, so that no longer prompt is worth its time.
bool isGone(const ContextResult& result, const AtLength& point);

} // namespace ga
