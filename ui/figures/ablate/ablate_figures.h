#pragma once

#include "core/experiments/ablate/ablate.h"
#include "ui/plots/figure.h"

namespace ga::ui {

/// Each sequence's change in loss against that in recall.
FigurePtr ablationFigure(const AblationResult& result);

} // namespace ga::ui
