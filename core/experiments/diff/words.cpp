#include "core/base/format.h"
#include "core/experiments/diff/report.h"
#include "core/io/csv.h"

#include <array>

namespace ga {
namespace {

constexpr std::size_t fewHeads = 10;

std::string amount(const Shift& shift, int decimals)
{
    return printedChange(shift.delta(), decimals) +
           (shift.ci.valid() ? formatted(" ({})", printedRange(shift.ci.low, shift.ci.high, decimals)) : "");
}

std::string modelSentence(const Shift& shift)
{
    if (!std::isfinite(shift.delta()))
        return {};
    if (shift.withinRounding())
        return formatted(" The model's γ is the same, {}.", printedNumber(shift.b, 3));
    return formatted(" The model's γ goes from {} to {}: {}{}.", printedNumber(shift.a, 3),
                     printedNumber(shift.b, 3), amount(shift, 3),
                     shift.changed() ? "" : ", which may be chance");
}

std::string headsSentence(const Diff& diff)
{
    std::vector<HeadId> changed;
    bool allSame = true;
    for (const HeadDiff* head : diff.ranked()) {
        const Shift& shift = head->shifts[Measure::Gamma];
        allSame &= !shift.undecided();
        if (shift.changed())
            changed.push_back({head->layer, head->head});
    }
    if (changed.empty())
        return allSame ? " No head's γ differs by more than rounding."
                       : " No head's γ can be called changed.";
    const auto size = [](const HeadDiff& head) {
        const Shift& shift = head.shifts[Measure::Gamma];
        return shift.changed() && !head.doubtful ? std::abs(shift.delta()) : 0;
    };
    const HeadDiff& largest = *std::ranges::max_element(diff.heads, {}, size);
    if (size(largest) == 0)
        return formatted(" γ changed in {} of {} heads, none of which it describes well.", changed.size(),
                         diff.heads.size());
    return formatted(
        " γ changed in {} of {} heads: {}. Where it describes the head, the largest change is in {}.{}, {}.",
        changed.size(), diff.heads.size(), headsText(changed, 5), largest.layer, largest.head,
        amount(largest.shifts[Measure::Gamma], 3));
}

std::vector<std::string> shiftCells(std::string name, const Shift& shift, Measure measure)
{
    const int decimals = shiftDecimals(measure);
    return {std::move(name), printedNumber(shift.a, decimals), printedNumber(shift.b, decimals),
            printedChange(shift.delta(), decimals), printedRange(shift.ci.low, shift.ci.high, decimals)};
}

std::string diffCsv(const Diff& diff)
{
    std::vector<CsvCell> titles{"layer", "head"};
    for (const Measure measure : comparedMeasures) {
        for (const char* part : {"a", "b", "b_minus_a", "ci_low", "ci_high", "q", "changed"})
            titles.emplace_back(quantityOf(measure).key + '_' + part);
    }
    titles.insert(titles.end(), {"poor_fit", "moved", "control"});
    const auto line = [](std::vector<CsvCell> cells, const Shifts& shifts,
                         const std::array<CsvCell, 3>& rest) {
        for (const Shift& shift : shifts.all)
            cells.insert(cells.end(), {shift.a, shift.b, shift.delta(), shift.ci.low, shift.ci.high, shift.q,
                                       shift.changed() ? 1 : 0});
        cells.insert(cells.end(), rest.begin(), rest.end());
        return csvLine(cells);
    };
    std::string csv = csvLine(titles);
    for (const HeadDiff* head : diff.leading())
        csv += line({head->layer, head->head}, head->shifts,
                    {head->doubtful ? 1 : 0, head->moved, head->control});
    return csv + line({"all", "all"}, diff.model, {});
}

} // namespace

std::string shiftName(Measure measure)
{
    return measure == Measure::SinkMass        ? "Δ sink mass"
           : measure == Measure::Span          ? "Δ span"
           : measure == Measure::AnchoredGamma ? "Δ atlas γ"
                                               : "Δ" + quantityOf(measure).name;
}

int shiftDecimals(Measure measure)
{
    return measure == Measure::Span ? 1 : 3;
}

std::string_view verdictOf(const Shift& shift)
{
    return shift.changed()          ? "changed"
           : shift.withinRounding() ? "same"
           : shift.undecided()      ? "undecided"
                                    : "no value";
}

std::string chanceText(double chance)
{
    return chance < 0.001 ? formatted("{:.0e}", chance) : printedNumber(chance, 3);
}

std::string directionOf(const DiffResult& result)
{
    return formatted("B − A, where A is {} and B is {}", result.a.name, result.b.name);
}

std::string methodOf(const DiffResult& result)
{
    const Diff& diff = result.diff;
    return formatted(
        "{}. γ is fitted on distances {} to {}. Intervals are 95%, by the jackknife over sequences. A "
        "head "
        "is called changed at a false discovery rate of {:g}% (Benjamini–Hochberg), and a difference within "
        "rounding is none. Measured with Gamma Atlas {}.",
        diff.paired ? formatted("Paired, on the same input ({})", result.b.input)
                    : formatted("Unpaired: A on {}; B on {}", result.a.input, result.b.input),
        diff.ranges.pairs.low, diff.ranges.pairs.high, 100 * falseDiscoveryRate,
        result.provenance.programVersion);
}

std::string answerDiff(const DiffResult& result)
{
    const Diff& diff = result.diff;
    if (diff.hasMovement())
        return describeMovement(diff);
    return formatted("Every difference is {}.{}{}", directionOf(result),
                     modelSentence(diff.model[Measure::Gamma]),
                     diff.heads.empty() ? "" : headsSentence(diff));
}

std::string explainDiff(const DiffResult& result)
{
    const Diff& diff = result.diff;
    std::string text =
        diff.paired
            ? "They are paired, on the same tokens."
            : "They read different tokens, so the comparison is unpaired, and the input may be the cause.";
    // Nearly any change makes most heads' γ differ a little, so beside what moved their count says nothing.
    if (diff.hasMovement())
        return formatted("Every difference is {}. {}{}", directionOf(result), text,
                         modelSentence(diff.model[Measure::Gamma]));
    if (std::isfinite(diff.loss.delta()))
        text += formatted(" The loss goes from {} to {}.", printedNumber(diff.loss.a, 2),
                          printedNumber(diff.loss.b, 2));

    if (const int sinks = diff.changedHeads(Measure::SinkMass), spans = diff.changedHeads(Measure::Span);
        sinks + spans > 0)
        text += formatted(" Sink mass changed in {}, and span in {}.", sinks, spans);
    if (diff.sequences < 2)
        text += formatted(" One sequence is too few to tell change from chance: use at least {}.",
                          diff.sequencesNeeded.value_or(2));
    else if (diff.sequencesNeeded)
        text += formatted(" {} sequences are too few to tell {}: about {} would show a change of {:g}, or of "
                          "the size seen.",
                          diff.sequences, diff.heads.empty() ? "for the model" : "for the undecided heads",
                          *diff.sequencesNeeded, Diff::notableGamma);
    return text;
}

PrintedTable printedDiff(const DiffResult& result, Measure measure, std::size_t most)
{
    PrintedTable table{
        formatted("{}, as {}, the surest change first. {}{}", shiftName(measure), directionOf(result),
                  measure == Measure::Gamma ? "†: a poor fit, or one on under 1% of the head's weight. " : "",
                  methodOf(result)),
        "lrrrrrl",
        {{"Head", "A", "B", "B − A", "Interval", "q", "Verdict"}},
        "diff-" + quantityOf(measure).key};
    for (const HeadDiff* head : result.diff.ranked(measure)) {
        if (table.rows.size() > most)
            break;
        const Shift& shift = head->shifts[measure];
        std::vector<std::string>& row =
            table.rows.emplace_back(shiftCells(formatted("{}.{}", head->layer, head->head), shift, measure));
        row.push_back(chanceText(shift.q));
        row.push_back(
            formatted("{}{}", verdictOf(shift), head->doubtful && measure == Measure::Gamma ? " †" : ""));
    }
    return table;
}

std::string diffTable(const DiffResult& result, TableFormat format, std::optional<Measure> asked, int top)
{
    if (format == TableFormat::Csv)
        return diffCsv(result.diff);
    if (!asked && result.diff.hasMovement())
        return tableText(printedMovement(result, top > 0 ? top : fewHeads), format);
    const Measure measure = asked.value_or(Measure::Gamma);
    const auto changed = static_cast<std::size_t>(result.diff.changedHeads(measure));
    PrintedTable table = printedDiff(result, measure, top > 0 ? top : changed > 0 ? changed : fewHeads);
    table.caption += formatted(" {} of {} heads changed.", changed, result.diff.heads.size());
    const Shift& whole = result.diff.model[measure];
    std::vector<std::string> row = shiftCells("Model", whole, measure);
    row.insert(row.end(), {"–", std::string(verdictOf(whole))});
    table.rows.insert(table.rows.begin() + 1, row);
    return tableText(table, format);
}

std::vector<ResultTable> tabulateDiff(const DiffResult& result)
{
    PrintedTable model{.rows = {{"Quantity", "A", "B", "B − A", "Interval", "Heads changed"}}};
    for (const Measure measure : comparedMeasures) {
        if (std::isnan(result.diff.model[measure].delta()))
            continue;
        model.rows.push_back(shiftCells(quantityOf(measure).name, result.diff.model[measure], measure));
        model.rows.back().push_back(
            result.diff.heads.empty() ? "–" : std::to_string(result.diff.changedHeads(measure)));
    }
    if (const Shift& loss = result.diff.loss; std::isfinite(loss.delta()))
        model.rows.emplace_back(shiftCells("Loss", loss, Measure::Gamma)).emplace_back("–");
    std::vector<ResultTable> tables{sortable("The whole model", model)};
    if (result.diff.hasMovement()) {
        tables.push_back(sortable("The heads that moved most (†: γ does not describe it)",
                                  printedMovement(result, fewHeads)));
        std::ranges::move(tabulateGains(result), std::back_inserter(tables));
    } else if (!result.diff.heads.empty())
        tables.push_back(sortable("The surest heads, by γ (†: a poor fit)",
                                  printedDiff(result, Measure::Gamma, fewHeads)));
    return tables;
}

std::string diffTip(const HeadDiff& head, Measure measure)
{
    const Shift& shift = head.shifts[measure];
    const int decimals = shiftDecimals(measure);
    return formatted(
        "Layer {}, head {}\nA {}, B {}\nB − A: {}\nq {}, {}{}", head.layer, head.head,
        printedNumber(shift.a, decimals), printedNumber(shift.b, decimals), amount(shift, decimals),
        chanceText(shift.q), verdictOf(shift),
        head.doubtful && measure == Measure::Gamma ? "\nA power law describes this head only loosely." : "");
}

} // namespace ga
