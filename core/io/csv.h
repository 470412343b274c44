#pragma once

#include <string>
#include <vector>

namespace ga {

/// One cell of a CSV file, ready to write.
struct CsvCell {
    CsvCell() = default; ///< empty
    /// Stays text in a spreadsheet: one that starts like a formula gets a leading apostrophe.
    CsvCell(const std::string& text);
    CsvCell(const char* text) : CsvCell(std::string(text)) {}
    /// Nine digits and a decimal point in every locale; empty if not finite.
    CsvCell(double number);
    CsvCell(int number) : written(std::to_string(number)) {}

    std::string written;
};

/// The cells, separated by commas, and a line end.
std::string csvLine(const std::vector<CsvCell>& cells);

} // namespace ga
