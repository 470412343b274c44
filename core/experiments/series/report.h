#pragma once

#include "core/base/json.h"
#include "core/experiments/common/table.h"
#include "core/experiments/series/series.h"

/// What is made of a result: its JSON, its words and its tables.
namespace ga {

void writeSeries(json::object& root, const SeriesResult& result);
SeriesResult readSeries(const JsonView& root);

/// "step 500", or the point's name if the steps are not known.
std::string stepText(const SeriesResult& result, const SeriesPoint& point);
std::string methodOf(const SeriesResult& result);
std::string answerSeries(const SeriesResult& result);
std::vector<ResultTable> tabulateSeries(const SeriesResult& result);
/// One row for each step.
std::string seriesTable(const SeriesResult& result, TableFormat format);

/// Each head's pairs γ at one point, with the induction heads marked.
Field seriesField(const SeriesResult& result, std::size_t point);
/// Whether the steps crowd towards the start, as Pythia's do.
bool suitsLogAxis(const SeriesResult& result);

} // namespace ga
