#include "core/atlas/table.h"

#include "core/atlas/published.h"
#include "core/base/format.h"
#include "core/io/csv.h"

#include <algorithm>
#include <map>

namespace ga {
namespace {

std::string csvTable(std::span<const Measurement> measurements)
{
    std::vector<CsvCell> header{"model",    "name",      "corpus",     "source",   "gamma",
                                "r2",       "grade",     "ci_low",     "ci_high",  "phase",
                                "delta_r2", "range_low", "range_high", "position", "theta"};
    // Without it, two models of one name would be taken for one when the table is imported again.
    const bool fingerprints = std::ranges::any_of(
        measurements, [](const Measurement& row) { return !row.model.identity.fingerprint.empty(); });
    if (fingerprints)
        header.emplace_back("fingerprint");
    std::string text = csvLine(header);
    const auto word = [](auto choice) { return CsvCell(std::string(nameOf(choice))); };
    for (const Measurement& row : measurements) {
        std::vector<CsvCell> cells{row.model.id,
                                   row.name,
                                   word(row.corpus),
                                   word(row.source),
                                   row.gamma,
                                   row.r2,
                                   word(row.grade()),
                                   row.ciFit.low,
                                   row.ciFit.high,
                                   word(row.phase()),
                                   row.deltaR2,
                                   row.range ? CsvCell(row.range->low) : CsvCell(),
                                   row.range ? CsvCell(row.range->high) : CsvCell(),
                                   row.model.position ? word(*row.model.position) : CsvCell(),
                                   row.model.theta};
        if (fingerprints)
            cells.emplace_back(row.model.identity.fingerprint);
        text += csvLine(cells);
    }
    return text;
}

/// The header and the rows, as plain text.
std::vector<std::vector<std::string>> printedRows(std::span<const Measurement> measurements)
{
    const auto fixed = [](double value, int decimals) {
        if (!std::isfinite(value))
            return std::string("–");
        return formatted("{}{:.{}f}", value < 0 ? "−" : "", std::abs(value), decimals);
    };
    std::vector<std::vector<std::string>> rows{
        {"Model", "Input", "θ", "γ", "Interval", "R²", "Grade", "Distances"}};
    for (const Measurement& row : measurements) {
        const Interval interval = row.interval().ends;
        rows.push_back({row.name + (row.caveat.empty() ? "" : ", repetitive input") +
                            (row.source == Source::Mine ? " (mine)" : ""),
                        std::string(nameOf(row.corpus)), fixed(row.model.theta, 0), fixed(row.gamma, 3),
                        interval.valid() ? fixed(interval.low, 2) + " to " + fixed(interval.high, 2) : "–",
                        fixed(row.r2, 3), std::string(nameOf(row.grade())),
                        row.range ? formatted("{}–{}", row.range->low, row.range->high) : "–"});
    }
    return rows;
}

std::string latexText(std::string_view text)
{
    static const std::map<std::string_view, std::string_view> escapes{{"\\", "\\textbackslash{}"},
                                                                      {"{", "\\{"},
                                                                      {"}", "\\}"},
                                                                      {"$", "\\$"},
                                                                      {"&", "\\&"},
                                                                      {"#", "\\#"},
                                                                      {"%", "\\%"},
                                                                      {"_", "\\_"},
                                                                      {"^", "\\textasciicircum{}"},
                                                                      {"~", "\\textasciitilde{}"},
                                                                      {"<", "\\textless{}"},
                                                                      {">", "\\textgreater{}"},
                                                                      {"|", "\\textbar{}"},
                                                                      {"[", "{[}"},
                                                                      {"*", "{*}"},
                                                                      {"--", "-{}-{}"},
                                                                      {"γ", "$\\gamma$"},
                                                                      {"θ", "$\\theta$"},
                                                                      {"²", "$^2$"},
                                                                      {"×", "$\\times$"},
                                                                      {"−", "$-$"},
                                                                      {"–", "--"},
                                                                      {"í", "\\'{\\i}"}};
    std::string escaped;
    while (!text.empty()) {
        const auto found =
            std::ranges::find_if(escapes, [&](const auto& escape) { return text.starts_with(escape.first); });
        if (found != escapes.end())
            escaped += found->second;
        else
            escaped += static_cast<unsigned char>(text[0]) < ' ' ? ' ' : text[0];
        text.remove_prefix(found != escapes.end() ? found->first.size() : 1);
    }
    return escaped;
}

std::string markdownText(std::string_view text)
{
    std::string escaped;
    for (const char letter : text) {
        if (std::string_view("\\`*_[]<>|&~$!").find(letter) != std::string_view::npos)
            escaped += '\\';
        escaped += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
    return escaped;
}

std::string joined(const std::vector<std::string>& cells, std::string (*escape)(std::string_view),
                   std::string_view separator)
{
    std::string line;
    for (const std::string& cell : cells)
        line.append(&cell == cells.data() ? "" : separator).append(escape(cell));
    return line;
}

} // namespace

std::string atlasTable(std::span<const Measurement> measurements, TableFormat format)
{
    if (format == TableFormat::Csv)
        return csvTable(measurements);

    const bool latex = format == TableFormat::Latex;
    const std::string caption =
        formatted("Anchored γ, with 95% intervals {}. {}.", intervalsOf(measurements), atlasCredit);
    std::string text = latex
                           ? formatted("% Needs \\usepackage{{booktabs,longtable}}\n"
                                       "\\begin{{longtable}}{{llrrrrlr}}\n\\caption{{{}}} \\\\\n\\toprule\n",
                                       latexText(caption))
                           : "";
    const auto rows = printedRows(measurements);
    for (const auto& row : rows) {
        text += latex ? joined(row, latexText, " & ") + " \\\\\n"
                      : "| " + joined(row, markdownText, " | ") + " |\n";
        if (&row == rows.data())
            text += latex ? "\\midrule\n\\endhead\n" : "|---|---|--:|--:|--:|--:|---|--:|\n";
    }
    return text + (latex ? "\\bottomrule\n\\end{longtable}\n" : '\n' + markdownText(caption) + '\n');
}

} // namespace ga
