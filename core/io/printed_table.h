#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ga {

enum class TableFormat { Csv, Latex, Markdown };

/// By the file's extension, in any letter case. Fails on any other.
TableFormat tableFormatOf(const std::filesystem::path& path);

/// A table for people to read. All of it is plain text, whatever characters it holds.
struct PrintedTable {
    std::string caption;
    std::string alignment;                      ///< "l" or "r" for each column
    std::vector<std::vector<std::string>> rows; ///< the header first
    std::string label = {};                     ///< for LaTeX, after "tab:"
};

/// As LaTeX that fits one column, in floats of at most 40 rows, or else as Markdown.
std::string tableText(const PrintedTable& table, TableFormat format);

/// With a true minus sign; a dash if it is not finite.
std::string printedNumber(double value, int decimals);
/// The same with a plus sign, unless it rounds to 0.
std::string printedChange(double value, int decimals);
/// "0.71 to 0.86", or a dash.
std::string printedRange(double low, double high, int decimals);

} // namespace ga
