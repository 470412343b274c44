#include "core/io/csv_reader.h"

#include "core/base/error.h"
#include "core/base/limits.h"

#include <QRegularExpression>

#include <algorithm>

namespace ga {

CsvReader::CsvReader(std::string_view text, char separator, std::string source)
    : m_rest(text), m_separator(separator), m_source(std::move(source))
{
}

bool CsvReader::next()
{
    m_cells.clear();
    while (m_cells.empty() && !m_rest.empty()) {
        m_line = m_nextLine++;
        bool rowEnded = false;
        for (std::size_t column = 0; !rowEnded; ++column) {
            if (std::string text = readCell(); !text.empty()) {
                if (column >= limits::importColumns)
                    reject(formatted("the row is past the limit of {} columns.", limits::importColumns));
                m_cells.resize(column);
                m_cells.push_back(std::move(text));
            }
            rowEnded = !m_rest.starts_with(m_separator);
            m_rest.remove_prefix(m_rest.empty() ? 0 : 1);
        }
    }
    return !m_cells.empty();
}

std::string_view CsvReader::cell(std::size_t column) const
{
    return column < m_cells.size() ? std::string_view(m_cells[column]) : std::string_view();
}

void CsvReader::reject(std::string_view problem) const
{
    fail("{}, line {}: {}", m_source, m_line, problem);
}

std::string CsvReader::readCell()
{
    const auto take = [this](std::size_t count) {
        const std::string_view taken = m_rest.substr(0, count);
        m_rest.remove_prefix(taken.size());
        return taken;
    };
    take(m_rest.find_first_not_of(' '));
    std::string text;
    // A doubled quote closes one quoted stretch and opens the next.
    for (bool first = true; m_rest.starts_with('"'); first = false) {
        take(1);
        text.append(first ? "" : "\"").append(take(m_rest.find('"')));
        m_unclosedQuote = take(1).empty();
    }
    m_nextLine += static_cast<int>(std::ranges::count(text, '\n'));
    const char ends[] = {m_separator, '\n'};
    text += take(m_rest.find_first_of(std::string_view(ends, 2)));
    text.erase(text.find_last_not_of(" \t\n") + 1);
    return text.erase(0, text.find_first_not_of(" \t\n"));
}

bool startsWithSpreadsheetError(std::string_view text)
{
    static const QRegularExpression pattern(
        R"(\A(#[¡¿]?\p{Lu}[\p{Lu}/0_]+[!?]|#N/?[ADV]|#{4,}(?=[,;\t])|Err:\d{3})(?![\p{L}\d]))");
    return (text.starts_with('#') || text.starts_with("Err:")) &&
           pattern.match(QString::fromUtf8(text.substr(0, 64))).hasMatch();
}

} // namespace ga
