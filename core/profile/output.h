#pragma once

#include "core/base/json.h"
#include "core/profile/analysis.h"

namespace ga {

/// What `profile --json` and `show --json` print. Write it with toJsonText(), which turns missing into null.
json::object profileJson(const Profile& profile, const Analysis& analysis);

/// [low, high], or null.
json::value intervalJson(Interval interval);

/// layer,head,distance,attention for every pairs curve.
std::string curvesCsv(const Profile& profile);

} // namespace ga
