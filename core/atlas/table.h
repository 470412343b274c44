#pragma once

#include "core/atlas/measurement.h"

namespace ga {

enum class TableFormat { Csv, Latex, Markdown };

/// The measurements as a table, in the order given. Names stay text, whatever characters they hold. LaTeX and
/// Markdown carry the protocol and the credit; the CSV can be imported again.
std::string atlasTable(std::span<const Measurement> measurements, TableFormat format);

} // namespace ga
