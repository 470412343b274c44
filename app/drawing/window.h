#pragma once

#include <functional>

namespace ga::app {

/// Calls `draw` with what painting a figure takes: fonts and charts, but no display and no desktop theme.
void withoutDisplay(const std::function<void()>& draw);

} // namespace ga::app
