#include "core/library/imports/import_readers.h"

#include "core/atlas/text.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/hub/cache.h"
#include "core/io/csv_reader.h"
#include "core/io/hash.h"

#include <QLocale>
#include <QString>

#include <algorithm>
#include <array>
#include <set>

namespace ga {
namespace {

enum Column {
    Model,
    Gamma,
    CorpusName,
    R2,
    CiLow,
    CiHigh,
    DeltaR2,
    RangeLow,
    RangeHigh,
    Position,
    Theta,
    Fingerprint,
    ColumnCount
};

/// For each column its simplified() headings, the preferred one first.
const std::array<std::vector<std::string_view>, ColumnCount> headings{{
    {"model", "modelid", "modelname", "name"},
    {"gamma", "γ", "anchoredgamma"},
    {"corpus", "input"},
    {"r2", "rsquared"},
    {"cilow", "cilo"},
    {"cihigh", "cihi"},
    {"deltar2", "δr2", "dr2powexp"},
    {"rangelow"},
    {"rangehigh"},
    {"position"},
    {"theta", "θ", "ropetheta"},
    {"fingerprint"},
}};

constexpr int titleRows = 50;
constexpr std::size_t absent = std::string::npos;

/// The rows under a header.
class Table {
public:
    /// Finds the header, under whichever separator gives a row that names a model and a γ column.
    static Table find(std::string_view text, const std::string& source)
    {
        for (const char separator : {',', ';', '\t', '|'}) {
            Table table(CsvReader(text, separator, source));
            for (int row = 0; row < titleRows && table.m_reader.next(); ++row) {
                if (table.takeHeader())
                    return table;
            }
        }
        fail("{}: no row names the columns \"model\" and \"gamma\". Import a CSV table with such a header, a "
             "result or γ-field file, or a profile.",
             source);
    }

    bool has(Column column) const { return m_columns[column] != absent; }
    std::string_view cell(Column column) const { return m_reader.cell(m_columns[column]); }

    /// Passes over repeats of the header, as where two tables were joined.
    bool next()
    {
        while (m_reader.next()) {
            if (m_reader.unclosedQuote())
                m_reader.reject("a quotation mark is never closed. Close it or remove it.");
            if (m_reader.cells().size() > m_header.size())
                m_reader.reject(
                    "the row has more cells than the header. Put quotes around any cell that holds "
                    "the separator, such as a number with a decimal comma.");
            if (m_reader.cells() != m_header)
                return true;
        }
        return false;
    }

    [[noreturn]] void reject(Column column, std::string_view wanted) const
    {
        m_reader.reject(formatted("{} is \"{:.40}\", but must be {}. Correct the cell or remove the row.",
                                  m_header[m_columns[column]], cell(column), wanted));
    }

private:
    explicit Table(CsvReader reader) : m_reader(std::move(reader)) {}

    bool takeHeader()
    {
        m_header = m_reader.cells();
        std::vector<std::string> names(m_header.size());
        std::ranges::transform(m_header, names.begin(), simplified);
        for (int column = 0; column < ColumnCount; ++column) {
            const auto heading = std::ranges::find_first_of(headings[column], names);
            const bool found = heading != headings[column].end();
            m_columns[column] = found ? std::ranges::find(names, *heading) - names.begin() : absent;
        }
        if (!has(Model) || !has(Gamma))
            return false;
        for (const std::size_t column : m_columns) {
            if (column != absent && std::ranges::count(names, names[column]) > 1)
                m_reader.reject(formatted("two columns are named \"{}\". Rename one.", m_header[column]));
        }
        return true;
    }

    CsvReader m_reader;
    std::vector<std::string> m_header;
    std::array<std::size_t, ColumnCount> m_columns{};
};

/// "10,000" alone is ambiguous. But no γ is in the thousands, so its column shows the table's decimal mark.
QLocale numberStyleOf(Table table)
{
    while (table.next()) {
        const std::size_t mark = table.cell(Gamma).find_first_of(".,");
        if (mark != absent)
            return {table.cell(Gamma)[mark] == ',' ? QLocale::German : QLocale::English};
    }
    return {QLocale::English};
}

bool isBlank(std::string_view cell)
{
    static const std::set<std::string> blanks{"", "na", "nan", "null", "none"};
    return blanks.contains(simplified(cell));
}

class RowReader {
public:
    explicit RowReader(const Table& table) : m_table(table), m_style(numberStyleOf(table)) {}

    Measurement read() const
    {
        // A lookup that found nothing gives #N/A, which is as good as an empty cell where one is allowed.
        for (int index = 0; index < ColumnCount; ++index) {
            const auto column = static_cast<Column>(index);
            const std::string_view cell = m_table.cell(column);
            if (startsWithSpreadsheetError(cell) && (column == Model || column == Gamma || cell != "#N/A"))
                m_table.reject(column, "a value, not a spreadsheet's error");
        }
        Measurement row{.corpus = corpus(),
                        .gamma = number(Gamma, -largestGamma, largestGamma),
                        .r2 = number(R2, -1, 1),
                        .deltaR2 = number(DeltaR2, -1, 1),
                        .ciFit = {number(CiLow, -largestGamma, largestGamma),
                                  number(CiHigh, -largestGamma, largestGamma)}};
        if (std::isnan(row.gamma))
            m_table.reject(Gamma, "a number");
        if (row.ciFit.low > row.ciFit.high)
            m_table.reject(CiHigh, "at least the interval's low end");
        const double low = number(RangeLow, 1, limits::sequenceLength);
        const double high = number(RangeHigh, std::fmax(low, 1), limits::sequenceLength);
        if (std::isfinite(low + high))
            row.range = Range{static_cast<int>(low), static_cast<int>(high)};
        identify(row, model(), number(Theta, 1, largestTheta), position());
        if (isHex(m_table.cell(Fingerprint), Hash::digits))
            row.model.identity.fingerprint = m_table.cell(Fingerprint);
        return row;
    }

private:
    std::string model() const
    {
        std::string_view name = m_table.cell(Model);
        if (name.empty())
            m_table.reject(Model, "a name");
        // The apostrophe that keeps a spreadsheet from taking a name for a formula.
        if (name.starts_with('\'') && name.find_first_of("=+-@") == 1)
            name.remove_prefix(1);
        return std::string(name);
    }

    Corpus corpus() const
    {
        const std::optional<Corpus> named = corpusNamed(m_table.cell(CorpusName));
        if (m_table.has(CorpusName) && !named)
            m_table.reject(CorpusName, "text or random");
        return named.value_or(Corpus::Text);
    }

    std::optional<PositionScheme> position() const
    {
        const std::optional<PositionScheme> named = positionNamed(m_table.cell(Position));
        if (!named && !isBlank(m_table.cell(Position)))
            m_table.reject(Position, "rotary, ALiBi or learned");
        return named;
    }

    double number(Column column, double low, double high) const
    {
        if (isBlank(m_table.cell(column)))
            return noValue;
        QString text = QString::fromUtf8(m_table.cell(column));
        text.removeIf([](QChar letter) { return letter.isSpace() || letter == u'\'' || letter == u'’'; });
        bool valid = false;
        const double value = m_style.toDouble(text, &valid);
        // In a small number, such as "0,050", a separator of thousands is the other decimal mark.
        const bool otherMark = high < 1000 && text.contains(m_style.groupSeparator());
        if (!valid || otherMark || !(value >= low && value <= high))
            m_table.reject(column,
                           formatted("a number from {:.10g} to {:.10g}, with the same decimal mark as the "
                                     "first γ (\"{}\")",
                                     low, high, m_style.decimalPoint().toStdString()));
        return value;
    }

    const Table& m_table;
    QLocale m_style;
};

} // namespace

Import readTable(std::string_view text, const std::string& source)
{
    Table table = Table::find(text, source);
    const RowReader reader(table);
    Import import;
    std::set<std::string> seen;
    int rows = 0;
    while (table.next()) {
        if (++rows > limits::importRows)
            fail("{}: the table is past the limit of {} rows. Split it.", source, limits::importRows);
        Measurement row = reader.read();
        if (seen.insert(digestOf({.measurements = {row}})).second)
            import.measurements.push_back(std::move(row));
    }
    if (rows == 0)
        fail("{}: the table has a header and no rows. Add a row for each measurement.", source);
    if (const auto repeats = rows - std::ssize(import.measurements))
        import.notes.push_back(
            formatted("left out {} of {} rows, which repeat an earlier one.", repeats, rows));
    if (!table.has(CorpusName))
        import.notes.emplace_back("there is no \"corpus\" column, so every row counts as measured on text.");
    return import;
}

} // namespace ga
