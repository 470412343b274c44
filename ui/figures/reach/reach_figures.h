#pragma once

#include "core/experiments/reach/reach.h"
#include "ui/plots/figure.h"

namespace ga::ui {

/// Each reader's hit rate by the distance to the topic.
FigurePtr reachFigure(const ReachResult& result);
/// Each reader's hits, wrong answers and empty ones, with what sampling and a cut prompt give.
FigurePtr reachAnswersFigure(const ReachResult& result);
/// The comparisons of full attention and of each window, by length.
FigurePtr windowsCostFigure(const std::vector<int>& windows);
FigurePtr reachCostFigure(const ReachResult& result);

} // namespace ga::ui
