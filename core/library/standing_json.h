#pragma once

#include "core/base/json.h"

namespace ga {

struct Standing;

/// Null if it is not ranked.
json::value standingJson(const Standing& standing);

} // namespace ga
