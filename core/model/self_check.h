#pragma once

#include "core/model/backend.h"

namespace ga {

/// Runs every operation of a small seeded layer on both backends. Fails, naming the first result on which
/// `candidate` departs from `trusted` by more than fp32's rounding explains.
void selfCheck(const Backend& candidate, const Backend& trusted);

/// Fails unless a product of numbers that bf16 holds exactly is exact: only operands may be rounded, and no
/// sum.
void checkRounding(const Backend& candidate, const Backend& trusted);

} // namespace ga
