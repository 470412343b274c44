#pragma once

#include "core/base/json.h"
#include "core/experiments/ablate/ablate.h"
#include "core/experiments/common/table.h"

/// What is made of a result: its JSON, its words and its tables.
namespace ga {

void writeAblation(json::object& root, const AblationResult& result);
AblationResult readAblation(const JsonView& root);

std::string answerAblation(const AblationResult& result);
std::string explainAblation(const AblationResult& result);
std::vector<ResultTable> tabulateAblation(const AblationResult& result);

} // namespace ga
