#pragma once

#include "core/base/json.h"
#include "core/experiments/common/table.h"
#include "core/experiments/heads/heads.h"

/// What is made of a result: its JSON, its words and its tables.
namespace ga {

void writeHeads(json::object& root, const HeadsResult& result);
HeadsResult readHeads(const JsonView& root);

std::string answerHeads(const HeadsResult& result);
std::string explainHeads(const HeadsResult& result);
std::vector<ResultTable> tabulateHeads(const HeadsResult& result);

} // namespace ga
