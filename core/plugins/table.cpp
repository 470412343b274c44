// CSV and TSV, through Arrow's parser.
#include "core/corpus/arrow_plugin.h"

#include "core/base/error.h"
#include "core/base/limits.h"

#include <QByteArray>

#include <arrow/csv/options.h>
#include <arrow/csv/parser.h>
#include <arrow/memory_pool.h>

#include <algorithm>
#include <deque>

namespace ga {
namespace {

/// What is left under a table that was copied out of Markdown.
constexpr std::string_view fence = "```";

/// Arrow takes a space after the separator for text, and then the quotes after that too.
std::string withoutLeadingSpace(std::string_view cell)
{
    if (!cell.starts_with(' '))
        return std::string(cell);
    cell.remove_prefix(1);
    const bool quoted = cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"');
    return quoted ? QByteArray(cell.substr(1, cell.size() - 2)).replace("\"\"", "\"").toStdString()
                  : std::string(cell);
}

class TableRecords : public Records {
public:
    TableRecords(TextReader reader, std::string name, TableForm form)
        : m_reader(std::move(reader)), m_name(std::move(name)), m_form(std::move(form)),
          m_row(m_form.linesAbove)
    {
        m_options.delimiter = m_form.separator;
        m_options.quoting = m_form.quotes;
        m_options.newlines_in_values = true;
        m_options.invalid_row_handler = [this](const arrow::csv::InvalidRow& row) {
            const bool blank = std::ranges::all_of(
                row.text, [&](char byte) { return byte == ' ' || byte == m_form.separator; });
            return blank || row.text == fence ? arrow::csv::InvalidRowResult::Skip
                                              : arrow::csv::InvalidRowResult::Error;
        };
    }

    std::optional<json::value> next() override
    {
        while (m_records.empty() && !m_ended)
            parseMore();
        if (m_records.empty())
            return std::nullopt;
        json::value record = std::move(m_records.front());
        m_records.pop_front();
        ++m_row;
        return record;
    }

    std::string place() const override { return formatted("{}, row {}", m_name, m_row); }
    std::uint64_t bytesRead() const override { return m_reader.bytesRead(); }

private:
    void parseMore()
    {
        // A long row is not parsed anew for each piece.
        for (const std::size_t wanted = m_stuck ? 2 * m_text.size() + 1 : 1;
             m_text.size() < wanted && !m_reader.peek().empty();)
            m_text += m_reader.piece();
        const bool last = m_reader.peek().empty();
        if (last && !m_text.ends_with('\n'))
            m_text += '\n';

        const auto columns = static_cast<std::int32_t>(m_form.columns.size());
        constexpr std::int32_t mostCells = 100'000;
        arrow::csv::BlockParser parser(arrow::system_memory_pool(), m_options, columns, m_row + 1,
                                       std::max(1, mostCells / columns));
        std::uint32_t parsed = 0;
        if (const arrow::Status status = parser.Parse(m_text, &parsed); !status.ok())
            fail("{}: a row does not fit the header ({:.160}). Put quotes around each text that holds the "
                 "separator.",
                 m_name, status.message());
        m_text.erase(0, parsed);
        m_stuck = parsed == 0;
        m_ended = last && m_text.empty();
        if (parsed == 0 && last && !m_ended)
            fail("{}, row {}: a quote is never closed. The file may be cut short.", m_name, m_row + 1);
        if (parsed == 0 && m_text.size() > limits::tableRowBytes)
            fail("{}, row {}: it is past the limit of {} for a row. A quote may never be closed.", m_name,
                 m_row + 1, formatBytes(limits::tableRowBytes));

        std::vector<json::object> records(parser.num_rows());
        for (std::int32_t column = 0; column < std::ssize(m_form.columns); ++column) {
            auto record = records.begin();
            const auto take = [&](const std::uint8_t* bytes, std::uint32_t size, auto... /*quoted*/) {
                const std::string_view cell(reinterpret_cast<const char*>(bytes), size);
                if (json::object& cells = *record++; !cell.empty() && cell != fence)
                    cells[m_form.columns[column]] =
                        m_form.spaced && column > 0 ? withoutLeadingSpace(cell) : std::string(cell);
                return arrow::Status::OK();
            };
            if (const arrow::Status status = parser.VisitColumn(column, take); !status.ok())
                fail("{}: it cannot be read ({:.160}).", m_name, status.message());
        }
        for (json::object& record : records) {
            if (record.empty())
                continue;
            for (const std::string& column : m_form.columns)
                record.emplace(column, nullptr);
            m_records.emplace_back(std::move(record));
        }
    }

    TextReader m_reader;
    std::string m_name;
    TableForm m_form;
    arrow::csv::ParseOptions m_options = arrow::csv::ParseOptions::Defaults();
    std::string m_text; ///< read, and not yet parsed
    std::deque<json::value> m_records;
    std::int64_t m_row;
    bool m_stuck = false; ///< the text holds no whole row
    bool m_ended = false;
};

} // namespace
} // namespace ga

ga::Records* gammaAtlasTableRecords(ga::TextReader& rows, const std::string& name, const ga::TableForm& form)
{
    return new ga::TableRecords(std::move(rows), name, form);
}
