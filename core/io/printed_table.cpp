#include "core/io/printed_table.h"

#include "core/base/error.h"

#include <QString>

#include <algorithm>
#include <cmath>
#include <map>

namespace ga {
namespace {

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
                                                                      {"Δ", "$\\Delta$"},
                                                                      {"†", "\\dag{}"},
                                                                      {"²", "$^2$"},
                                                                      {"×", "$\\times$"},
                                                                      {"−", "$-$"},
                                                                      {"–", "--"},
                                                                      {"↵", "$\\hookleftarrow$"},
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

/// A model's name may be longer than a line, so it can break after any mark or every few letters.
std::string latexCaption(std::string_view caption)
{
    constexpr std::size_t longestRun = 20;
    std::string text;
    for (std::size_t first = 0, end = 1, word = 0; first < caption.size(); ++end) {
        word = caption[end - 1] == ' ' ? 0 : word + 1;
        const bool breaks = end < caption.size() && word >= longestRun &&
                            std::isalnum(static_cast<unsigned char>(caption[end])) != 0;
        if (!breaks && end < caption.size())
            continue;
        text += latexText(caption.substr(first, end - first)) + (breaks ? "\\allowbreak{}" : "");
        first = end;
        word = longestRun / 2;
    }
    return text;
}

std::string latexTable(const PrintedTable& table)
{
    constexpr std::size_t floatRows = 40;
    std::string label = table.label;
    std::ranges::replace_if(
        label, [](unsigned char letter) { return letter > 127 || std::isalnum(letter) == 0; }, '-');
    std::string text = "% Needs \\usepackage{booktabs,graphicx}\n";
    for (std::size_t first = 1; first == 1 || first < table.rows.size(); first += floatRows) {
        text += "\\begin{table}[tbp]\n\\centering\\sloppy\n";
        text += first == 1
                    ? formatted("\\caption{{{}}}\n\\label{{tab:{}}}\n", latexCaption(table.caption), label)
                    : formatted("\\caption{{Table~\\ref{{tab:{}}}, continued.}}\n", label);
        // It shrinks only if it is wider than the column.
        text += formatted("\\smallskip\\footnotesize\\setlength{{\\tabcolsep}}{{3pt}}\n"
                          "\\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n"
                          "\\begin{{tabular}}{{@{{}}{}@{{}}}}\n\\toprule\n{} \\\\\n\\midrule\n",
                          table.alignment, joined(table.rows[0], latexText, " & "));
        for (std::size_t row = first; row < std::min(first + floatRows, table.rows.size()); ++row)
            text += joined(table.rows[row], latexText, " & ") + " \\\\\n";
        text += "\\bottomrule\n\\end{tabular}}\n\\end{table}\n";
    }
    return text;
}

bool roundsToZero(double value, int decimals)
{
    return std::abs(value) < 0.5 * std::pow(10.0, -decimals);
}

} // namespace

TableFormat tableFormatOf(const std::filesystem::path& path)
{
    const QString extension = QString::fromStdString(path.extension().string()).toLower();
    if (extension != ".csv" && extension != ".tex" && extension != ".md")
        fail("{}: the name does not say what kind of table to write. End it in .csv, .tex or .md.",
             path.string());
    return extension == ".csv"   ? TableFormat::Csv
           : extension == ".tex" ? TableFormat::Latex
                                 : TableFormat::Markdown;
}

std::string tableText(const PrintedTable& table, TableFormat format)
{
    if (format == TableFormat::Latex)
        return latexTable(table);
    std::string text;
    for (const auto& row : table.rows) {
        text += "| " + joined(row, markdownText, " | ") + " |\n";
        if (&row != table.rows.data())
            continue;
        for (const char side : table.alignment)
            text += side == 'l' ? "|---" : "|--:";
        text += "|\n";
    }
    return text + '\n' + markdownText(table.caption) + '\n';
}

std::string printedNumber(double value, int decimals)
{
    if (!std::isfinite(value))
        return "–";
    return formatted("{}{:.{}f}", value < 0 && !roundsToZero(value, decimals) ? "−" : "", std::abs(value),
                     decimals);
}

std::string printedChange(double value, int decimals)
{
    const bool rises = std::isfinite(value) && value > 0 && !roundsToZero(value, decimals);
    return (rises ? "+" : "") + printedNumber(value, decimals);
}

std::string printedRange(double low, double high, int decimals)
{
    return std::isfinite(low) && std::isfinite(high)
               ? printedNumber(low, decimals) + " to " + printedNumber(high, decimals)
               : "–";
}

} // namespace ga
