#pragma once

#include "core/base/json.h"
#include "core/experiments/result.h"

/// What an experiment prints with --json is also its saved result. docs/experiments.md lists the keys.
namespace ga {

constexpr int experimentFormat = 1;

json::object experimentJson(const ExperimentResult& result);
/// Checks all that it reads, so that whatever is returned can be shown. Conclusions are drawn anew.
ExperimentResult experimentFrom(const JsonView& root);

} // namespace ga
