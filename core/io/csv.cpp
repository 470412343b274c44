#include "core/io/csv.h"

#include "core/base/format.h"

#include <cmath>

namespace ga {

CsvCell::CsvCell(const std::string& text)
{
    if (text.find_first_of("=+-@\t\r") == 0)
        written = "'";
    for (const char letter : text)
        written.append(letter == '"' ? 2 : 1, letter);
    if (text.find_first_of(",;\"\n\r\t") != std::string::npos)
        written = '"' + written + '"';
}

CsvCell::CsvCell(double number) : written(std::isfinite(number) ? formatted("{:.9g}", number) : "") {}

std::string csvLine(const std::vector<CsvCell>& cells)
{
    std::string line;
    for (const CsvCell& cell : cells)
        line.append(&cell == cells.data() ? "" : ",").append(cell.written);
    return line + '\n';
}

} // namespace ga
