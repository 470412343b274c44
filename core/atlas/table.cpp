#include "core/atlas/table.h"

#include "core/atlas/published.h"
#include "core/atlas/summary.h"
#include "core/base/format.h"
#include "core/io/csv.h"
#include "core/profile/wording.h"

#include <algorithm>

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
    std::vector<std::vector<std::string>> rows{
        {"Model", "Input", "θ", "γ", "Interval", "R²", "Grade", "Distances"}};
    for (const Measurement& row : measurements) {
        const Interval interval = row.interval().ends;
        rows.push_back({row.name + (row.caveat.empty() ? "" : ", repetitive input") +
                            (row.firstSinkOnly ? formatted(", {}", firstSinkLabel) : "") +
                            (row.source == Source::Published ? "" : formatted(" ({})", nameOf(row.source))),
                        std::string(nameOf(row.corpus)), printedNumber(row.model.theta, 0),
                        printedNumber(row.gamma, 3), printedRange(interval.low, interval.high, 2),
                        printedNumber(row.r2, 3), std::string(gradeName(row.r2, row.graded)),
                        row.range ? formatted("{}–{}", row.range->low, row.range->high) : "–"});
    }
    return rows;
}

/// The published rows are credited, and no others.
std::string captionOf(std::span<const Measurement> measurements)
{
    const auto has = [&](Source source) {
        return std::ranges::count(measurements, source, &Measurement::source) > 0;
    };
    std::string marks = has(Source::Measured) ? "(measured)" : "";
    if (has(Source::Mine))
        marks += marks.empty() ? "(mine)" : " or (mine)";
    std::string caption = formatted("Atlas γ, with 95% intervals {}.", intervalsOf(measurements));
    if (has(Source::Published))
        caption += formatted(" {}{}.", atlasCredit,
                             marks.empty() ? "" : formatted("; the rows marked {} are not from it", marks));
    if (mixesTexts(measurements))
        caption += formatted(" {}", textsDiffer);
    return caption;
}

} // namespace

std::string atlasTable(std::span<const Measurement> measurements, TableFormat format)
{
    return format == TableFormat::Csv
               ? csvTable(measurements)
               : tableText({captionOf(measurements), "llrrrrlr", printedRows(measurements), "atlas"}, format);
}

} // namespace ga
