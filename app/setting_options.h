#pragma once

#include "core/experiments/common/setting.h"

namespace CLI {
class App;
}

namespace ga::app {

/// Adds a flag for each setting, with MODEL and the engine's and the input's flags. What the settings point
/// to must outlive the parse.
void addSettings(CLI::App& command, const Settings& settings);
/// After parsing: ends the command as wrongly used if a setting that it needs was not given.
void checkRequired(const CLI::App& command, const Settings& settings);

} // namespace ga::app
