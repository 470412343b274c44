#pragma once

#include "core/base/json.h"
#include "experiments/common/table.h"
#include "experiments/probe/probe.h"
#include "ui/plots/figure.h"

/// What is made of a result: its JSON, its words and tables, and its figures.
namespace ga {

void writeProbe(json::object& root, const ProbeResult& result);
ProbeResult readProbe(const JsonView& root);

std::string explainProbe(const ProbeResult& result);
std::vector<ResultTable> tabulateProbe(const ProbeResult& result);

namespace ui {

/// The strongest head of each layer at each distance.
FigurePtr probeFigure(const ProbeResult& result);
/// Every head's reach, as a field.
FigurePtr probeReachFigure(const ProbeResult& result);

} // namespace ui

} // namespace ga
