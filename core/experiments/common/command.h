#pragma once

#include "core/experiments/common/setting.h"

namespace ga {

/// The command line of an experiment with these settings. It leaves out those that are as in `defaults`, and
/// what is only written beside the result. Files go by their names alone.
std::string commandOf(const std::string& name, const Settings& settings, const Settings& defaults);

} // namespace ga
