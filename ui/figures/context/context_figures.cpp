#include "core/base/format.h"
#include "core/experiments/context/report.h"
#include "core/io/csv.h"
#include "ui/figures/experiment_figures.h"
#include "ui/figures/field/field_figures.h"
#include "ui/figures/phrases.h"
#include "ui/plots/heatmap/heatmap.h"
#include "ui/plots/xy/xy_plot.h"

namespace ga::ui {
namespace {

/// 8192 is "8k".
QString promptLengthText(int length)
{
    return length % 1024 == 0 ? QString("%1k").arg(length / 1024) : QString::number(length);
}

std::string contextCsv(const ContextResult& result)
{
    std::string csv = csvLine({"rope", "length", "haystacks", "loss", "task", "rate", "low", "high",
                               "quarter_1", "quarter_2", "quarter_3", "quarter_4"});
    for (const auto& [stretch, lengths] : result.curves) {
        for (const AtLength& point : lengths) {
            for (const auto& [task, recall] : {std::pair("lookup", point.lookup), {"copy", point.copy}})
                csv += csvLine({stretch.kind.empty() ? "" : keyOf(stretch), point.length, point.haystacks,
                                point.loss, task, recall.rate, recall.ci.low, recall.ci.high,
                                recall.byDepth[0], recall.byDepth[1], recall.byDepth[2], recall.byDepth[3]});
        }
    }
    return csv;
}

FigureInfo contextInfo(const ContextResult& result, const QString& name, const QString& subtitle,
                       const QString& caption, double aspect)
{
    return {.name = name,
            .title = textOf(subjectOf(result.provenance)),
            .subtitle = subtitle,
            .caption =
                caption +
                " Look-up is of one fact among eight, and copying of a passage of random tokens, both by "
                "greedy decoding. " +
                textOf(captionOf(result.provenance)),
            .aspect = aspect,
            .csv = [csv = contextCsv(result)] { return csv; }};
}

FigurePtr depthGrid(const ContextResult& result)
{
    const std::vector<AtLength>& lengths = result.curves[0].lengths;
    const QStringList depths{"start", "early", "late", "end"};
    Heatmap map{.info = contextInfo(result, "context",
                                    "What it recalls, by the prompt's length and the place in it",
                                    "A row is a quarter of the text.", 0.7),
                .rows = 2 * static_cast<int>(depths.size()),
                .columns = static_cast<int>(lengths.size()),
                .columnTitle = "Prompt, tokens",
                .colors = {.title = "Right, %", .low = 0, .high = 100},
                .decimals = 0};
    for (const AtLength& point : lengths)
        map.columnLabels << promptLengthText(point.length);
    for (const auto& [task, recall] : {std::pair("Look-up", &AtLength::lookup), {"Copy", &AtLength::copy}}) {
        for (int depth = 0; depth < depths.size(); ++depth) {
            map.rowLabels << QString("%1, %2").arg(task, depths[depth]);
            for (const AtLength& point : lengths)
                map.values.push_back(static_cast<float>(100 * (point.*recall).byDepth[depth]));
        }
    }
    map.tip = [lengths, labels = map.rowLabels](int row, int column, float value) {
        return QString("%1, at %2 tokens\n%3% right in %4")
            .arg(labels[row])
            .arg(lengths[column].length)
            .arg(qRound(value))
            .arg(counted(lengths[column].haystacks, "haystack"));
    };
    return heatmapFigure(std::move(map));
}

FigurePtr lengthCurves(const ContextResult& result)
{
    XyPlot plot{.info = contextInfo(result, "context-lengths", "Recall and loss as the prompt grows",
                                    "Whiskers are 95%. A dashed line is 85% of the short prompts' score.", 1),
                .x = {.title = "Prompt, tokens", .log = true}};
    for (const auto& [title, recall] :
         {std::pair("Look-up", &AtLength::lookup), {"Copying", &AtLength::copy}})
        plot.panels.push_back(
            {.y = {.title = title, .style = TickStyle::Percent, .low = -0.08, .high = 1.08},
             .rules = {{Qt::Horizontal, ContextResult::keptShare * (result.baseline().*recall).rate}}});
    plot.panels.push_back({.y = {.title = "Loss, nats"}});
    for (int index = 0; const auto& [stretch, lengths] : result.curves) {
        for (Panel& panel : plot.panels)
            panel.series.emplace_back(textOf(nameOf(stretch)), seriesLook(index, Line::Solid)).inLegend =
                &panel == plot.panels.data() && result.curves.size() > 1;
        for (const AtLength& point : lengths) {
            const auto add = [&](int panel, double value, Interval ci) {
                plot.panels[panel].series.back().points.push_back(
                    {1.0 * point.length, value, ci.low, ci.high});
            };
            add(0, point.lookup.rate, point.lookup.ci);
            add(1, point.copy.rate, point.copy.ci);
            add(2, point.loss, {});
            if (std::ranges::count(plot.x.ticks, point.length, &Tick::value) == 0)
                plot.x.ticks.push_back({1.0 * point.length, promptLengthText(point.length)});
        }
        ++index;
    }
    std::ranges::sort(plot.x.ticks, {}, &Tick::value);
    plot.x.low = plot.x.ticks.front().value / 1.25;
    plot.x.high = plot.x.ticks.back().value * 1.25;
    for (Panel& panel : plot.panels) {
        if (result.trainedLength > 0 && result.trainedLength < plot.x.ticks.back().value)
            panel.zones.push_back({Qt::Vertical, 1.0 * result.trainedLength, INFINITY,
                                   &panel == plot.panels.data() ? "past training" : ""});
    }
    return xyFigure(std::move(plot));
}

FigurePtr retrievingHeads(const ContextResult& result)
{
    return fieldFigure(retrievalField(result), textOf(subjectOf(result.provenance)),
                       textOf(captionOf(result.provenance)));
}

const ExperimentFigures<ContextResult> contextFigures{
    {"context", "A saved context: recall by length and depth", "Grid", depthGrid},
    {"context-lengths", "A saved context: recall and loss by length, under each scaling", "Curves",
     lengthCurves},
    {"context-heads", "A saved context: the heads that retrieve", "Heads", retrievingHeads}};

} // namespace
} // namespace ga::ui
