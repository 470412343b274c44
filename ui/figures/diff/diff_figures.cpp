#include "ui/figures/diff/diff_figures.h"

#include "core/base/error.h"
#include "core/experiments/diff/report.h"
#include "ui/figures/experiment_figures.h"
#include "ui/figures/fit/fit_figures.h"
#include "ui/figures/words.h"
#include "ui/plots/heatmap/heatmap.h"
#include "ui/plots/xy/xy_plot.h"

namespace ga::ui {
namespace {

FigureInfo infoOf(const std::shared_ptr<const DiffResult>& result, Measure measure)
{
    const auto table = [&](TableFormat format) {
        return [result, format, measure] { return diffTable(*result, format, measure); };
    };
    return {.name = "diff",
            .title = QString("From %1 (A) to %2 (B)").arg(textOf(result->a.name), textOf(result->b.name)),
            .subtitle =
                QString("%1, B − A; %2 of %3 changed")
                    .arg(textOf(shiftName(measure)), QString::number(result->diff.changedHeads(measure)),
                         counted(std::ssize(result->diff.heads), "head")),
            .caption = textOf(methodOf(*result)),
            .csv = table(TableFormat::Csv),
            .latex = table(TableFormat::Latex),
            .markdown = table(TableFormat::Markdown)};
}

} // namespace

FigurePtr diffFigure(const DiffResult& result, Measure measure)
{
    const auto kept = std::make_shared<const DiffResult>(result);
    const Field field = diffField(result, measure);
    const double reach = diffReach(result.diff, measure);
    Heatmap map{.info = infoOf(kept, measure),
                .rows = field.layers,
                .columns = field.heads,
                .rowTitle = "Layer",
                .columnTitle = "Head",
                .colors = {.title = textOf(field.quantity.name), .low = -reach, .high = reach},
                .centre = 0,
                .decimals = reach >= 10                ? 0
                            : measure == Measure::Span ? 1
                            : reach < 0.1              ? 3
                                                       : 2,
                .struck = std::vector<bool>(field.cells.size()),
                .struckName = quantityOf(measure).curve ? "may be chance, or γ does not describe it"
                                                        : "undecided: may be chance",
                .missingName = "no value",
                .badges = {{"changed", Marker::Diamond}}};
    map.writesZeros = false;
    map.info.aspect = std::clamp(0.8 * field.layers / field.heads, 0.62, 1.1);
    for (const FieldCell& cell : field.cells)
        map.values.push_back(static_cast<float>(cell.value));
    std::vector<const HeadDiff*> inCell(field.cells.size());
    for (const HeadDiff& head : kept->diff.heads) {
        const int cell = head.layer * field.heads + head.head;
        inCell[cell] = &head;
        map.struck[cell] = head.shifts[measure].undecided() ||
                           (head.doubtful && quantityOf(measure).curve && head.shifts[measure].changed());
        if (head.shifts[measure].changed())
            map.badges[0].cells.push_back(cell);
    }
    map.badges[0].faint = 4 * map.badges[0].cells.size() > field.cells.size();
    if (std::ranges::count(map.struck, true) == 0)
        map.struck.clear();
    map.tip = [kept, inCell, measure, columns = field.heads](int layer, int head, float /*value*/) {
        const HeadDiff* found = inCell[layer * columns + head];
        return found ? textOf(diffTip(*found, measure)) : QString("No head");
    };
    return heatmapFigure(std::move(map));
}

FigurePtr diffRankFigure(const DiffResult& result)
{
    constexpr std::size_t most = 12;
    Series whole{"whole model", {Ink::Text, Marker::Square}};
    Series changed{"changed", {Ink::Red, Marker::Diamond}};
    Series others{"not shown to have changed", {Ink::Muted, Marker::Circle}};
    XyPlot plot{.info = infoOf(std::make_shared<const DiffResult>(result), Measure::Gamma),
                .x = {.title = "Head, the surest change first", .low = -0.6}};
    const auto add = [&plot](Series& series, const QString& name, const Shift& shift, const QString& tip) {
        const auto place = static_cast<double>(plot.x.ticks.size());
        series.points.push_back(
            {.x = place, .y = shift.delta(), .low = shift.ci.low, .high = shift.ci.high, .tip = tip});
        plot.x.ticks.push_back({place, name});
        plot.x.high = place + 0.6;
    };
    add(whole, "all", result.diff.model[Measure::Gamma], {});
    for (const HeadDiff* head : result.diff.ranked()) {
        const Shift& shift = head->shifts[Measure::Gamma];
        if (plot.x.ticks.size() <= most && !shift.withinRounding() &&
            (!head->doubtful || result.diff.ranked().front()->doubtful))
            add(shift.changed() ? changed : others, headText(head->layer, head->head), shift,
                textOf(diffTip(*head, Measure::Gamma)));
    }
    plot.panels = {{.y = {.title = "Δγ, B − A", .include = {-0.01, 0.01}},
                    .series = {whole, changed, others},
                    .rules = {{Qt::Horizontal, 0, {}, Ink::Muted, Line::Dotted}}}};
    plot.info.aspect = 0.55;
    return xyFigure(std::move(plot));
}

FigurePtr diffFitFigure(const DiffResult& result, const HeadDiff& head)
{
    const auto decayOf = [&](const Curve& points) {
        Decay decay{.curve = points, .fit = fitPoints(points, {0, std::numeric_limits<int>::max()})};
        decay.fit.range = result.diff.ranges.pairs;
        return decay;
    };
    return overlayFigure({.name = "diff-head",
                          .title = QString("Layer %1, head %2").arg(head.layer).arg(head.head),
                          .caption = textOf(formatted("A is {} and B is {}. {}", result.a.name, result.b.name,
                                                      methodOf(result)))},
                         {{"A", decayOf(head.a)}, {"B", decayOf(head.b)}});
}

namespace {

template <Measure Shown>
FigurePtr fieldOf(const DiffResult& result)
{
    return diffFigure(result, Shown);
}

const ExperimentFigures<DiffResult> diffFigures{
    {"diff", "A saved diff: each head's change in γ", "γ", fieldOf<Measure::Gamma>},
    {"diff-anchored", "The same for atlas γ", "Atlas γ", fieldOf<Measure::AnchoredGamma>},
    {"diff-sink", "The same for sink mass", "Sink mass", fieldOf<Measure::SinkMass>},
    {"diff-span", "The same for span", "Span", fieldOf<Measure::Span>},
    {"diff-ranked", "A saved diff: the surest changes, with their intervals", "Ranked", diffRankFigure},
    {"diff-moved", "A saved diff: how much of each head's attention moved", "Moved", movedFigure},
    {"diff-passages", "A saved diff: what the head that moved most gained and lost", "Passages",
     [](const DiffResult& result) { return gainsFigure(result, leadingHead(result)); }},
    {"diff-maps", "A saved diff: that head's two maps, and their difference", "Maps",
     [](const DiffResult& result) { return mapsFigure(result, leadingHead(result)); }}};

} // namespace
} // namespace ga::ui
