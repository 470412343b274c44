#pragma once

#include "core/base/json.h"
#include "core/experiments/common/table.h"
#include "core/experiments/context/context.h"

/// What is made of a result: its JSON, its words and its tables.
namespace ga {

void writeContext(json::object& root, const ContextResult& result);
ContextResult readContext(const JsonView& root);

std::string answerContext(const ContextResult& result);
std::string headlineContext(const ContextResult& result);
std::string explainContext(const ContextResult& result);
std::vector<ResultTable> tabulateContext(const ContextResult& result);

} // namespace ga
