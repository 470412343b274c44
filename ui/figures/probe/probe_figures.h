#pragma once

#include "core/experiments/probe/probe.h"
#include "ui/plots/figure.h"

namespace ga::ui {

/// The strongest head of each layer at each distance.
FigurePtr probeFigure(const ProbeResult& result);
/// Every head's reach, as a field.
FigurePtr probeReachFigure(const ProbeResult& result);

} // namespace ga::ui
