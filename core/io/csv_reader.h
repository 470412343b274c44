#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ga {

/// Reads CSV text with "\n" line ends, one row at a time. It does not own the text.
class CsvReader {
public:
    /// `source` is named in errors.
    CsvReader(std::string_view text, char separator, std::string source);

    /// Moves to the next row that has any text in it. False at the end.
    bool next();
    /// Without their quotes and the spaces around them, and without empty ones at the end of the row.
    const std::vector<std::string>& cells() const { return m_cells; }
    /// Empty past the end of the row.
    std::string_view cell(std::size_t column) const;
    /// The row ran to the end of the text because a quote was never closed.
    bool unclosedQuote() const { return m_unclosedQuote; }
    /// Throws "SOURCE, line N: `problem`".
    [[noreturn]] void reject(std::string_view problem) const;

private:
    std::string readCell();

    std::string_view m_rest;
    char m_separator;
    std::string m_source;
    std::vector<std::string> m_cells;
    int m_line = 0;
    int m_nextLine = 1;
    bool m_unclosedQuote = false;
};

/// Whether a text starts with what a spreadsheet leaves of a failed formula, such as #DIV/0! or #REF!, in any
/// of its languages.
bool startsWithSpreadsheetError(std::string_view text);

} // namespace ga
