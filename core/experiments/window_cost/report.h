#pragma once

#include "core/base/json.h"
#include "core/experiments/common/table.h"
#include "core/experiments/window_cost/window_cost.h"

/// What is made of a result: its JSON, its words and its tables.
namespace ga {

void writeWindowCost(json::object& root, const WindowCostResult& result);
WindowCostResult readWindowCost(const JsonView& root);

std::string answerWindowCost(const WindowCostResult& result);
std::string explainWindowCost(const WindowCostResult& result);
std::vector<ResultTable> tabulateWindowCost(const WindowCostResult& result);

} // namespace ga
