#pragma once

#include "core/experiments/result.h"
#include "ui/plots/figure.h"

namespace ga::ui {

/// Measured γ beside γ_Padé, over sink mass and loss.
FigurePtr sweepFigure(const SweepResult& result);

/// Each reader's hit rate by the distance to the topic.
FigurePtr reachFigure(const ReachResult& result);
/// Each reader's hits, wrong answers and empty ones, with what sampling and a cut prompt give.
FigurePtr reachAnswersFigure(const ReachResult& result);
/// The comparisons of full attention and of each window, by length.
FigurePtr reachCostFigure(const std::vector<int>& windows);
FigurePtr reachCostFigure(const ReachResult& result);

/// Loss and the cache's size by window, with D_f.
FigurePtr windowCostFigure(const WindowCostResult& result);

/// The strongest head of each layer at each distance.
FigurePtr probeFigure(const ProbeResult& result);
/// Every head's reach, as a field.
FigurePtr probeReachFigure(const ProbeResult& result);

/// A caption's sentence on what was run, and with what.
QString originOf(const Provenance& provenance);

} // namespace ga::ui
