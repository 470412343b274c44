#pragma once

#include "core/base/json.h"
#include "core/library/imports/import.h"

/// The kinds of file behind readImport().
namespace ga {

/// Past this, a γ is a misread number rather than a measurement.
constexpr double largestGamma = 100;
constexpr double largestTheta = 1e15;

Import readTable(std::string_view text, const std::string& source);
/// A result or a γ-field file of the atlas author's tool. Only its name tells its corpus.
Import readResult(const JsonView& root, const std::string& fileName);

/// A number from `low` to `high`; missing where the JSON has null, NaN or nothing.
double numberOrMissing(const JsonView& view, double low, double high);
/// A γ that has to be there.
double gammaFrom(const JsonView& view);
/// A field of anchored γ's from two lists of rows, one row for each layer.
Field fieldFrom(const JsonView& gammas, const JsonView& fits, std::optional<Range> range);

} // namespace ga
