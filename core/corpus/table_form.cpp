#include "core/corpus/table_form.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/corpus/file_kinds.h"
#include "core/corpus/layout.h"
#include "core/io/csv_reader.h"
#include "core/tokenizer/unicode.h"

#include <algorithm>

namespace ga {
namespace {

std::int64_t namedColumns(const TableForm& form)
{
    return std::ssize(form.columns) - std::ranges::count(form.columns, "");
}

/// With the separator that gives the most columns.
TableForm asHeader(std::string_view line, int number, const std::string& name)
{
    TableForm best{.linesAbove = number};
    for (const char separator : {',', '\t', ';', '|'}) {
        if (std::ranges::count(line, separator) >= limits::importColumns)
            continue;
        CsvReader reader(line, separator, name);
        if (reader.next() && (reader.cells().size() > best.columns.size() ||
                              (line.ends_with(separator) && best.columns.size() == 1)))
            best = {separator, true, reader.cells(), number};
    }
    best.spaced = line.find(std::string{best.separator, ' '}) != std::string_view::npos;
    // One column has no separator, so its texts may hold any.
    if (best.columns.size() == 1 && !line.ends_with(best.separator))
        best.separator = '\0';
    for (; line.ends_with(best.separator); line.remove_suffix(1))
        best.columns.emplace_back();
    return best;
}

/// Many programs write TSV with no quoting. It shows in a cell that opens with a quote and goes on after its
/// end.
bool hasQuoting(std::string_view rows)
{
    for (std::size_t at = 0; at < rows.size();) {
        if (rows[at] != '"') {
            at = std::min(rows.find_first_of("\t\n", at), rows.size()) + 1;
            continue;
        }
        while (at < rows.size() && rows[at] == '"')
            at = std::min(rows.find('"', at + 1), rows.size()) + 1;
        if (at < rows.size() && rows[at] != '\t' && rows[at] != '\n')
            return false;
    }
    return true;
}

} // namespace

json::value exampleOf(const TableForm& form)
{
    json::object example;
    for (const std::string& column : form.columns) {
        if (!column.empty())
            example[column] = "";
    }
    return example;
}

TableForm tableFormOf(std::string_view start, const std::string& field, const std::string& name)
{
    constexpr int mostLines = 20;
    std::optional<TableForm> found;
    TableForm widest;
    std::string_view rows;
    for (int number = 1; number <= mostLines && !start.empty(); ++number) {
        const std::string_view line = start.substr(0, start.find('\n'));
        start.remove_prefix(std::min(line.size() + 1, start.size()));
        const TableForm form = asHeader(line, number, name);
        if (namedColumns(form) == 0)
            continue;
        const json::value example = exampleOf(form);
        const bool heads =
            layoutOf(example, field, false) || (field.empty() && layoutOf(example, "content", false));
        // A title may be the name of a column. The header under it is no sentence, with a space after its
        // comma.
        const bool underTitle =
            heads && found && namedColumns(*found) == 1 && namedColumns(form) > 1 && !form.spaced;
        if (found && !underTitle)
            break;
        if (heads) {
            found = form;
            rows = start;
        }
        if (namedColumns(widest) < 2 && namedColumns(form) > namedColumns(widest))
            widest = form;
    }
    if (!found)
        failWithoutLayout(exampleOf(widest), field, name);
    for (const std::string& column : found->columns) {
        if (!column.empty() && std::ranges::count(found->columns, column) > 1)
            fail("{}: two of its columns are named {}. Give each a name of its own.", name,
                 text::excerpt(column));
    }
    found->quotes = (found->separator != '\t' && (found->separator != '\0' || endingOf(name) != ".tsv")) ||
                    hasQuoting(rows);
    return *found;
}

} // namespace ga
