#pragma once

#include "core/base/json.h"
#include "experiments/common/table.h"
#include "experiments/window_cost/window_cost.h"
#include "ui/plots/figure.h"

/// What is made of a result: its JSON, its words and tables, and its figures.
namespace ga {

void writeWindowCost(json::object& root, const WindowCostResult& result);
WindowCostResult readWindowCost(const JsonView& root);

std::string explainWindowCost(const WindowCostResult& result);
std::vector<ResultTable> tabulateWindowCost(const WindowCostResult& result);

namespace ui {

/// Loss and the cache's size by window, with D_f.
FigurePtr windowCostFigure(const WindowCostResult& result);

} // namespace ui

} // namespace ga
