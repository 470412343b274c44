#pragma once

#include "core/base/json.h"
#include "core/experiments/common/table.h"
#include "core/experiments/probe/probe.h"

/// What is made of a result: its JSON, its words and its tables.
namespace ga {

void writeProbe(json::object& root, const ProbeResult& result);
ProbeResult readProbe(const JsonView& root);

std::string answerProbe(const ProbeResult& result);
std::string explainProbe(const ProbeResult& result);
std::vector<ResultTable> tabulateProbe(const ProbeResult& result);

} // namespace ga
