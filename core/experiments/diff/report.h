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

/// Empty unless it has what moved.
std::string describeMovement(const Diff& diff);
std::string answerDiff(const DiffResult& result);
std::string explainDiff(const DiffResult& result);
std::vector<ResultTable> tabulateDiff(const DiffResult& result);
/// The first `most` heads by rank.
PrintedTable printedDiff(const DiffResult& result, Measure measure, std::size_t most);
PrintedTable printedMovement(const DiffResult& result, std::size_t most);
/// The tokens and the passages that the leading heads gained and lost. None without their text.
std::vector<ResultTable> tabulateGains(const DiffResult& result);
/// As CSV, all four measures of the model and of every head. In print, the `top` heads, or with 0 the changed
/// ones or the first few. Without a measure it is of what moved, or else of γ.
std::string diffTable(const DiffResult& result, TableFormat format, std::optional<Measure> asked = {},
                      int top = 0);

/// A shift within rounding is 0. Fails if the heads could not be matched.
Field diffField(const DiffResult& result, Measure measure);
/// The colour bar runs this far to each side: to the largest of the changed heads, or else of all. A γ that
/// does not describe its head does not count.
double diffReach(const Diff& diff, Measure measure);
/// Fails unless the result has what moved.
Field movedField(const DiffResult& result);
std::string diffTip(const HeadDiff& head, Measure measure);

} // namespace ga
