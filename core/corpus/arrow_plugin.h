#pragma once

#include "core/corpus/records.h"
#include "core/io/text_reader.h"

#include <functional>

/// What libgamma-atlas-parquet.so offers. It is the only code that sees Arrow.
namespace ga {

/// Gets a made-up record that has each column with a value of its kind, and names the columns to read.
using ColumnChooser = std::function<std::vector<std::string>(const json::value& example)>;

/// How a file of CSV or TSV is written.
struct TableForm {
    char separator = ',';
    bool quotes = true;
    std::vector<std::string> columns;
    int linesAbove = 0;  ///< the header, and all before it
    bool spaced = false; ///< a space follows each separator
};

} // namespace ga

// The caller owns each result.
extern "C" {
ga::Records* gammaAtlasParquetRecords(const std::filesystem::path& file, const ga::ColumnChooser& choose);
/// Arrow's own format, as a stream or as a file.
ga::Records* gammaAtlasArrowRecords(const std::filesystem::path& file, const ga::ColumnChooser& choose);
/// Takes over `rows`, which is past the header.
ga::Records* gammaAtlasTableRecords(ga::TextReader& rows, const std::string& name, const ga::TableForm& form);
}
