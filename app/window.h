#pragma once

#include <string>
#include <vector>

namespace ga::app {

/// Opens the window on these profiles or folders, and returns the exit status when it closes.
int runWindow(const std::vector<std::string>& paths);

} // namespace ga::app
