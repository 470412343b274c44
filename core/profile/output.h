#pragma once

#include "core/base/json.h"
#include "core/profile/analysis.h"

namespace ga {

/// What `profile --json` and `show --json` print. Write it with toJsonText(), which turns missing into null.
json::object profileJson(const Profile& profile, const Analysis& analysis);

/// γ with its grade, range, baseline and both intervals.
json::object fitJson(const Decay& decay);
/// [low, high], or null.
json::value intervalJson(Interval interval);
/// "good", "coarse", "poor" or null.
json::value gradeJson(Grade grade);
/// "A", "B" or "undecided".
json::value phaseJson(Phase phase);
/// The horizon and D_f, which always go under the key "unvalidated".
json::object unvalidatedJson(const Prediction& prediction);

constexpr std::string_view curvesHeader = "layer,head,distance,attention\n";
/// Every pairs curve as CSV.
void writeCurves(const Profile& profile, const std::filesystem::path& path);

} // namespace ga
