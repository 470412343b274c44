#pragma once

#include "core/base/json.h"
#include "core/experiments/common/table.h"
#include "core/experiments/plan/plan.h"

/// What is made of a result: its JSON, its words and its tables.
namespace ga {

void writePlan(json::object& root, const PlanResult& result);
PlanResult readPlan(const JsonView& root);

std::string judgePlan(const PlanResult& result);
std::string explainPlan(const PlanResult& result);
std::vector<ResultTable> tabulatePlan(const PlanResult& result);

} // namespace ga
