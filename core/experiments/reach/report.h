#pragma once

#include "core/base/json.h"
#include "core/experiments/common/table.h"
#include "core/experiments/reach/reach.h"

/// What is made of a result: its JSON, its words and its tables.
namespace ga {

void writeReach(json::object& root, const ReachResult& result);
ReachResult readReach(const JsonView& root);

std::string answerReach(const ReachResult& result);
std::string explainReach(const ReachResult& result);
std::vector<ResultTable> tabulateReach(const ReachResult& result);

} // namespace ga
