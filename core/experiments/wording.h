#pragma once

#include "core/experiments/result.h"

/// What the command line and the window both say about an experiment, in plain text.
namespace ga {

/// "Last 16", "Decay 0.94" or "Full".
std::string nameOf(const Restriction& coverage);
/// "too small", "right", "too large" or "none".
std::string_view nameOf(WindowVerdict verdict);
/// The model's name, or "Ideal reader".
std::string subjectOf(const Provenance& provenance);
/// 0.125 is "12.5%".
std::string percentText(double share);

/// One paragraph on what the result shows.
std::string explain(const ExperimentResult& result);

struct ResultCell {
    std::string text;
    double number = noValue; ///< what it sorts by
};

struct ResultTable {
    std::string name;
    std::vector<std::string> columns;
    std::vector<std::vector<ResultCell>> rows;
};

/// The result's numbers, the chief table first.
std::vector<ResultTable> tablesOf(const ExperimentResult& result);

} // namespace ga
