#pragma once

#include "core/base/json.h"
#include "core/experiments/common/head_list.h"
#include "core/experiments/common/table.h"
#include "core/experiments/diff/diff.h"

/// What is made of a result: its JSON, its words and its tables.
namespace ga {

void writeDiff(json::object& root, const DiffResult& result);
DiffResult readDiff(const JsonView& root);

/// "Δγ (pairs)", "Δ sink mass" and so on.
std::string shiftName(Measure measure);
/// Enough to show a shift of that measure.
int shiftDecimals(Measure measure);
/// "changed", "undecided" or "same".
std::string_view verdictOf(const Shift& shift);
std::string chanceText(double chance);
/// "tuned − base (B − A)".
std::string directionOf(const DiffResult& result);
/// How the intervals and the verdicts were reached.
std::string methodOf(const DiffResult& result);

std::string explainDiff(const DiffResult& result);
std::vector<ResultTable> tabulateDiff(const DiffResult& result);
/// The first `most` heads by rank.
PrintedTable printedDiff(const DiffResult& result, Measure measure, std::size_t most);
/// As CSV, all four measures of the model and of every head. In print, the changed heads, or else the first
/// few.
std::string diffTable(const DiffResult& result, TableFormat format, Measure measure = Measure::Gamma);

/// A shift within rounding is 0. Fails if the heads could not be matched.
Field diffField(const DiffResult& result, Measure measure);
/// The colour bar runs this far to each side: to the largest of the changed heads, or else of all.
double diffReach(const Diff& diff, Measure measure);
std::string diffTip(const HeadDiff& head, Measure measure);

} // namespace ga
