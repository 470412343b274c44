#pragma once

#include "core/base/json.h"
#include "core/experiments/common/table.h"
#include "core/experiments/sweep/sweep.h"

/// What is made of a result: its JSON, its words and its tables.
namespace ga {

void writeSweep(json::object& root, const SweepResult& result);
SweepResult readSweep(const JsonView& root);

std::string answerSweep(const SweepResult& result);
std::string explainSweep(const SweepResult& result);
std::vector<ResultTable> tabulateSweep(const SweepResult& result);

} // namespace ga
