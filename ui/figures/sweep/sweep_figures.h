#pragma once

#include "core/experiments/sweep/sweep.h"
#include "ui/plots/figure.h"

namespace ga::ui {

/// Measured γ beside γ_Padé, over sink mass and loss.
FigurePtr sweepFigure(const SweepResult& result);

} // namespace ga::ui
