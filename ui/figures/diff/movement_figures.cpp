#include "core/base/error.h"
#include "core/experiments/diff/report.h"
#include "core/io/csv.h"
#include "ui/figures/diff/diff_figures.h"
#include "ui/figures/examples/examples_figure.h"
#include "ui/figures/map/map_figure.h"
#include "ui/figures/phrases.h"
#include "ui/figures/words.h"
#include "ui/plots/heatmap/heatmap.h"
#include "ui/plots/row_of_figures.h"

namespace ga::ui {
namespace {

QString movementTitle(const DiffResult& result)
{
    return QString("From %1 (A) to %2 (B)").arg(textOf(result.a.name), textOf(result.b.name));
}

QString movementOrigin(const DiffResult& result)
{
    return QString("Both read %1. Measured with Gamma Atlas %2.")
        .arg(textOf(result.b.input), textOf(result.provenance.programVersion));
}

} // namespace

FigurePtr movedFigure(const DiffResult& result)
{
    const auto kept = std::make_shared<const DiffResult>(result);
    const Field field = movedField(result);
    const auto table = [&](TableFormat format) {
        return [kept, format] { return diffTable(*kept, format); };
    };
    Heatmap map{
        .info = {.name = "diff-moved",
                 .title = movementTitle(result),
                 .subtitle = "How much of each head's attention moved",
                 .caption =
                     "The total variation between a head's rows in A and in B, as a mean over queries. " +
                     movementOrigin(result),
                 .aspect = std::clamp(0.8 * field.layers / field.heads, 0.62, 1.1),
                 .csv = table(TableFormat::Csv),
                 .latex = table(TableFormat::Latex),
                 .markdown = table(TableFormat::Markdown)},
        .rows = field.layers,
        .columns = field.heads,
        .rowTitle = "Layer",
        .columnTitle = "Head",
        .colors = {.title = "Moved, %", .low = 0, .include = {1}},
        .decimals = result.diff.leading().front()->moved < 0.1 ? 1 : 0,
        .missingName = "no head",
        .badges = {{"stands out from the control", Marker::Diamond}}};
    for (const FieldCell& cell : field.cells)
        map.values.push_back(static_cast<float>(100 * cell.value));
    QStringList tips(std::ssize(field.cells), "No head");
    for (const HeadDiff& head : result.diff.heads) {
        const int cell = head.layer * field.heads + head.head;
        tips[cell] = textOf(formatted(
            "Layer {}, head {}\n{} of its attention moved{}", head.layer, head.head, percentText(head.moved),
            std::isnan(head.control) ? ""
                                     : formatted("\n{} under random changes", percentText(head.control))));
        if (head.standsOut())
            map.badges[0].cells.push_back(cell);
    }
    map.badges[0].faint = 4 * map.badges[0].cells.size() > field.cells.size();
    map.tip = [tips, columns = field.heads](int layer, int head, float /*value*/) {
        return tips[layer * columns + head];
    };
    return heatmapFigure(std::move(map));
}

FigurePtr gainsFigure(const DiffResult& result, const MovedHead& head)
{
    const Excerpts& text = result.excerpts;
    return passagesFigure({.name = "diff-passages",
                           .title = "What head " + headText(head.layer, head.head) + " gained and lost",
                           .subtitle = movementTitle(result),
                           .caption = "The weights that rose and fell most. " + movementOrigin(result)},
                          {{"Gained", head.gained.strongest, "+"}, {"Lost", head.lost.strongest, "−"}}, text,
                          {"Looks more at " + textOf(text.tokenList(head.gained.at)),
                           "Looks less at " + textOf(text.tokenList(head.lost.at))});
}

FigurePtr mapsFigure(const DiffResult& result, const MovedHead& head)
{
    const auto count = static_cast<int>(head.positions.size());
    QStringList labels;
    for (const int position : head.positions)
        labels << tokenLabel(result.excerpts.at(head.sequence, position).token);
    std::vector<float> change(head.a.size());
    std::ranges::transform(head.b, head.a, change.begin(), std::minus());
    std::string csv = csvLine({"query", "key", "a", "b"});
    double reach = 0.01;
    for (std::size_t cell = 0; cell < change.size(); ++cell) {
        reach = std::max<double>(reach, std::abs(change[cell]));
        csv += csvLine({head.positions[cell / count], head.positions[cell % count], double{head.a[cell]},
                        double{head.b[cell]}});
    }
    std::vector<FigurePtr> maps;
    for (const auto& [title, values] : {std::pair("A", head.a), {"B", head.b}, {"B − A", change}}) {
        const bool differs = maps.size() == 2;
        maps.push_back(heatmapFigure({.info = {.title = title},
                                      .rows = count,
                                      .columns = count,
                                      .values = values,
                                      .rowLabels = labels,
                                      .columnLabels = labels,
                                      .wordLabels = true,
                                      .colors = {.low = differs ? -reach : 0, .high = differs ? reach : 1},
                                      .centre = differs ? std::optional(0.0) : std::nullopt,
                                      .decimals = -1,
                                      .square = true}));
    }
    return rowOfFigures(
        {.name = "diff-maps",
         .title = "Head " + headText(head.layer, head.head) + " around its largest change",
         .subtitle = movementTitle(result),
         .caption =
             "A row is a query and a column a key: the first token, and the neighbours of the pair that "
             "changed most. " +
             movementOrigin(result),
         .aspect = 0.36,
         .csv = [csv] { return csv; }},
        std::move(maps));
}

const MovedHead& leadingHead(const DiffResult& result)
{
    movedField(result);
    if (result.explained.empty())
        fail("no head's attention moved in this diff, so there is nothing to draw.");
    return result.explained[0];
}

} // namespace ga::ui
