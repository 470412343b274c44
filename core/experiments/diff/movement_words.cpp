#include "core/base/format.h"
#include "core/experiments/diff/report.h"

namespace ga {
namespace {

std::string headName(int layer, int head)
{
    return formatted("{}.{}", layer, head);
}

std::string controlSentence(const Diff& diff)
{
    if (!diff.hasControl())
        return {};
    std::vector<HeadId> heads;
    for (const HeadDiff* head : diff.leading()) {
        if (head->standsOut())
            heads.push_back({head->layer, head->head});
    }
    if (heads.empty())
        return " No head stands out from random changes of the same size.";
    return formatted(" Of {} heads, {} moved over twice as far as under random changes of the same size: {}.",
                     diff.heads.size(), heads.size(), headsText(heads, 5));
}

} // namespace

std::string describeMovement(const Diff& diff)
{
    const std::vector<const HeadDiff*> order = diff.leading();
    const HeadDiff& most = *order.front();
    std::string text =
        most.moved < HeadDiff::leastMoved
            ? "No head's attention moved."
            : formatted("Head {} changed most: {} of its attention moved, against {} in the median head.",
                        headName(most.layer, most.head), percentText(most.moved),
                        percentText(order[order.size() / 2]->moved));
    if (const Shift& loss = diff.loss; std::isfinite(loss.delta()))
        text +=
            formatted(" The loss goes from {} to {}{}.", printedNumber(loss.a, 3), printedNumber(loss.b, 3),
                      loss.ci.spans(0) && std::abs(loss.delta()) >= 5e-4 ? ", which may be chance" : "");
    return text + controlSentence(diff);
}

PrintedTable printedMovement(const DiffResult& result, std::size_t most)
{
    const bool controlled = result.diff.hasControl();
    PrintedTable table{
        formatted("The heads whose attention moved most from {} (A) to {} (B), on {}. Moved: the mean total "
                  "variation "
                  "between their rows.{} †: γ is a poor fit, or rests on under 1% of the head's weight. "
                  "Measured with Gamma Atlas {}.",
                  result.a.name, result.b.name, result.b.input,
                  controlled ? " Control: the same for random changes of the same size; * stands out from it."
                             : "",
                  result.provenance.programVersion),
        controlled ? "lrrrrr" : "lrrrr",
        {{"Head", "Moved, %", "γ in A", "γ in B", "Δ sink mass"}},
        "diff"};
    if (controlled)
        table.rows[0].insert(table.rows[0].begin() + 2, "Control, %");
    for (const HeadDiff* head : result.diff.leading()) {
        if (table.rows.size() > most)
            break;
        const Shift& gamma = head->shifts[Measure::Gamma];
        std::vector<std::string>& row = table.rows.emplace_back(
            std::vector{headName(head->layer, head->head),
                        printedNumber(100 * head->moved, 1) + (head->standsOut() ? " *" : ""),
                        printedNumber(gamma.a, 2), printedNumber(gamma.b, 2) + (head->doubtful ? " †" : ""),
                        printedChange(head->shifts[Measure::SinkMass].delta(), 3)});
        if (controlled)
            row.insert(row.begin() + 2, printedNumber(100 * head->control, 1));
    }
    return table;
}

std::vector<ResultTable> tabulateGains(const DiffResult& result)
{
    constexpr std::size_t tokens = 4;
    constexpr std::size_t width = 34;
    const Excerpts& text = result.excerpts;
    if (text.pieces.empty())
        return {};
    PrintedTable words{.rows = {{"Head", "Looks more at", "Looks less at"}}};
    PrintedTable passages{.rows = {{"Head", "Change", "From", "At"}}};
    for (const MovedHead& head : result.explained) {
        const auto listOf = [&](const HeadExamples& side) {
            return text.tokenList(std::span(side.at).first(std::min(tokens, side.at.size())));
        };
        words.rows.push_back({headName(head.layer, head.head), listOf(head.gained), listOf(head.lost)});
        for (const auto& [side, sign] : {std::pair(&head.gained, 1.0), {&head.lost, -1.0}}) {
            if (side->strongest.empty())
                continue;
            const auto [sequence, query, key, weight] = side->strongest[0];
            passages.rows.push_back({headName(head.layer, head.head), printedChange(sign * weight, 2),
                                     excerptText(text.at(sequence, query), width),
                                     excerptText(text.at(sequence, key), width)});
        }
    }
    return {sortable("Tokens gained and lost", words), sortable("The largest gain and loss", passages)};
}

} // namespace ga
