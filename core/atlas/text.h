#pragma once

#include "core/atlas/measurement.h"

/// Reading the words of tables and searches.
namespace ga {

/// For comparing without regard to letter case.
std::string folded(std::string_view text);
/// Folded, with letters and digits alone: "CI low" and "ci_low" are one word, and so are "R²" and "r2".
std::string simplified(std::string_view text);

/// Also takes the published table's word for text, "mongo".
std::optional<Corpus> corpusNamed(std::string_view word);
std::optional<PositionScheme> positionNamed(std::string_view word);

} // namespace ga
