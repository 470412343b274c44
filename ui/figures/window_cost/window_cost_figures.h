#pragma once

#include "core/experiments/window_cost/window_cost.h"
#include "ui/plots/figure.h"

namespace ga::ui {

/// Loss and the cache's size by window, with D_f.
FigurePtr windowCostFigure(const WindowCostResult& result);

} // namespace ga::ui
