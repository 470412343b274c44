#pragma once

#include "core/corpus/records.h"

#include <functional>

/// What libgamma-atlas-parquet.so offers. It is the only code that sees Arrow.
namespace ga {

/// Gets a made-up record that has each column with a value of its kind, and names the columns to read.
using ColumnChooser = std::function<std::vector<std::string>(const json::value& example)>;

} // namespace ga

extern "C" {
/// The caller owns the result.
ga::Records* gammaAtlasParquetRecords(const std::filesystem::path& file, const ga::ColumnChooser& choose);
}
