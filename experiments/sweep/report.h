#pragma once

#include "core/base/json.h"
#include "experiments/common/table.h"
#include "experiments/sweep/sweep.h"
#include "ui/plots/figure.h"

/// What is made of a result: its JSON, its words and tables, and its figures.
namespace ga {

void writeSweep(json::object& root, const SweepResult& result);
SweepResult readSweep(const JsonView& root);

std::string explainSweep(const SweepResult& result);
std::vector<ResultTable> tabulateSweep(const SweepResult& result);

namespace ui {

/// Measured γ beside γ_Padé, over sink mass and loss.
FigurePtr sweepFigure(const SweepResult& result);

} // namespace ui

} // namespace ga
