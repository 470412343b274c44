#pragma once

#include "core/base/json.h"
#include "experiments/common/table.h"
#include "experiments/reach/reach.h"
#include "ui/plots/figure.h"

/// What is made of a result: its JSON, its words and tables, and its figures.
namespace ga {

void writeReach(json::object& root, const ReachResult& result);
ReachResult readReach(const JsonView& root);

std::string explainReach(const ReachResult& result);
std::vector<ResultTable> tabulateReach(const ReachResult& result);

namespace ui {

/// Each reader's hit rate by the distance to the topic.
FigurePtr reachFigure(const ReachResult& result);
/// Each reader's hits, wrong answers and empty ones, with what sampling and a cut prompt give.
FigurePtr reachAnswersFigure(const ReachResult& result);
/// The comparisons of full attention and of each window, by length.
FigurePtr windowsCostFigure(const std::vector<int>& windows);
FigurePtr reachCostFigure(const ReachResult& result);

} // namespace ui

} // namespace ga
