#include "ui/figures/plan/plan_figures.h"

#include "core/base/format.h"
#include "core/experiments/plan/report.h"
#include "core/io/csv.h"
#include "ui/figures/experiment_figures.h"
#include "ui/figures/phrases.h"
#include "ui/format.h"
#include "ui/plots/heatmap/heatmap.h"
#include "ui/plots/xy/xy_plot.h"

namespace ga::ui {
namespace {

bool isForRecall(const CachePlan& plan, int layer, int head)
{
    return std::ranges::count(plan.forRecall, HeadId{layer, head}) > 0;
}

std::string windowsCsv(const CachePlan& plan)
{
    std::string csv = csvLine({"layer", "kv_head", "window", "for_recall"});
    for (int layer = 0; layer < std::ssize(plan.windows); ++layer) {
        for (int head = 0; head < std::ssize(plan.windows[layer]); ++head)
            csv += csvLine({layer, head, plan.windows[layer][head], isForRecall(plan, layer, head) ? 1 : 0});
    }
    return csv;
}

QString windowTip(const CachePlan& plan, int layer, int head, float window)
{
    if (std::isnan(window))
        return QString("Layer %1\nno head here").arg(layer);
    const int keys = static_cast<int>(window);
    return QString("Layer %1, key-value head %2\n").arg(layer).arg(head) +
           (keys == plan.length ? QString("keeps all %1 keys") : QString("keeps the last %1 keys"))
               .arg(keys) +
           (isForRecall(plan, layer, head) ? ", for recall" : "");
}

struct Trace {
    QString name;
    Look look;
    std::vector<Checked> checks;
};

std::vector<Trace> tracesOf(const PlanResult& result)
{
    std::vector<Trace> traces{{"plan", seriesLook(0, Line::Solid), result.otherPlans},
                              {"one window for all", seriesLook(1, Line::Dashed), result.otherUniforms}};
    traces[0].checks.push_back(result.planned);
    traces[1].checks.push_back(result.uniform);
    for (Trace& trace : traces) {
        std::ranges::sort(trace.checks, {}, &Checked::share);
        trace.look.line = trace.checks.size() > 1 ? trace.look.line : Line::None;
    }
    if (result.predicted)
        traces.push_back({"D" + subscript("f") + " (unvalidated)", seriesLook(2), {*result.predicted}});
    traces.push_back({"full attention", {Ink::Muted, Marker::Diamond}, {result.full}});
    return traces;
}

} // namespace

FigurePtr windowsFigure(const CachePlan& plan, const QString& title, const QString& origin)
{
    const auto kept = std::make_shared<const CachePlan>(plan);
    Heatmap map{
        .info = {.name = "plan",
                 .title = title,
                 .subtitle = QString("The keys that each head keeps at %1 tokens, in %2 of the cache")
                                 .arg(plan.length)
                                 .arg(textOf(percentText(plan.share()))),
                 .caption =
                     QString("A window counts the query's own key. Every head also keeps the first %1. ")
                         .arg(counted(plan.sink, "token")) +
                     origin,
                 .csv = [kept] { return windowsCsv(*kept); }},
        .rows = static_cast<int>(plan.windows.size()),
        .columns = static_cast<int>(std::ranges::max(plan.windows, {}, &std::vector<int>::size).size()),
        .rowTitle = "Layer",
        .columnTitle = "Key-value head",
        .colors = {.title = "Window, tokens",
                   .log = true,
                   .low = std::min(8.0, plan.length / 2.0),
                   .high = 1.0 * plan.length},
        .decimals = 0,
        .missingName = "no head",
        .tip = [kept](int layer, int head, float window) { return windowTip(*kept, layer, head, window); }};
    if (plan.sink == 0)
        map.info.caption = "A window counts the query's own key. No sink is kept. " + origin;
    map.info.aspect = std::clamp(0.8 * map.rows / map.columns, 0.62, 1.1);
    for (const std::vector<int>& layer : plan.windows) {
        map.gaps << (layer.empty() ? "no cache" : "");
        for (int head = 0; head < map.columns; ++head)
            map.values.push_back(head < std::ssize(layer) ? static_cast<float>(layer[head]) : NAN);
    }
    Heatmap::Badge& badge = map.badges.emplace_back("keeps everything for recall", Marker::Diamond);
    for (const auto [layer, head] : plan.forRecall)
        badge.cells.push_back(layer * map.columns + head);
    return heatmapFigure(std::move(map));
}

FigurePtr planFigure(const PlanResult& result)
{
    return windowsFigure(result.plan, textOf(subjectOf(result.provenance)),
                         textOf(captionOf(result.provenance)));
}

FigurePtr planCostFigure(const PlanResult& result)
{
    Panel cost{.y = {.title = "Perplexity above full", .style = TickStyle::Percent},
               .rules = {{Qt::Horizontal, 0, {}, Ink::Muted, Line::Dotted}},
               .height = 1.4};
    Panel recall{.y = {.title = "Recall", .style = TickStyle::Percent, .low = -0.08, .high = 1.08}};
    std::string csv = csvLine({"windows", "cache_share", "window", "excess", "excess_low", "excess_high",
                               "recall", "recall_low", "recall_high"});
    for (const auto& [name, look, checks] : tracesOf(result)) {
        Series& costs = cost.series.emplace_back(name, look);
        Series& recalls = recall.series.emplace_back(name, look);
        recalls.inLegend = false;
        for (const Checked& checked : checks) {
            const QString tip = textOf(formatted(
                "{}, in {} of the cache ({})\nperplexity {}, recall {}", withoutScripts(name).toStdString(),
                percentText(checked.share), formatBytes(checked.bytes), cells::change(checked.excess).text,
                percentText(checked.recall)));
            const Interval excess = checked.share < 1 ? checked.excessCi : Interval();
            costs.points.push_back({.x = checked.share,
                                    .y = checked.excess,
                                    .low = excess.low,
                                    .high = excess.high,
                                    .tip = tip});
            recalls.points.push_back({.x = checked.share,
                                      .y = checked.recall,
                                      .low = checked.recallCi.low,
                                      .high = checked.recallCi.high,
                                      .tip = tip});
            csv +=
                csvLine({withoutScripts(name).toStdString(), checked.share,
                         checked.window > 0 ? CsvCell(checked.window) : CsvCell(), checked.excess, excess.low,
                         excess.high, checked.recall, checked.recallCi.low, checked.recallCi.high});
        }
    }
    if (result.tolerance > 0)
        cost.rules.push_back({Qt::Horizontal, result.tolerance, "tolerance"});
    return xyFigure(
        {.info = {.name = "plan-cost",
                  .title = textOf(subjectOf(result.provenance)),
                  .subtitle = QString("What a smaller cache costs at %1 tokens").arg(result.plan.length),
                  .caption =
                      QString(
                          "On text that the plan was not chosen on; whiskers are 95% over sequences. Recall "
                          "is of random passages planted %1 to %2 tokens back. ")
                          .arg(result.distances.front())
                          .arg(result.distances.back()) +
                      textOf(captionOf(result.provenance)),
                  .aspect = 0.85,
                  .csv = [csv] { return csv; }},
         .x = {.title = "Share of the full cache", .style = TickStyle::Percent, .low = 0, .high = 1.04},
         .panels = {cost, recall}});
}

namespace {

const ExperimentFigures<PlanResult> planFigures{
    {"plan", "A saved plan: each head's window", "Windows", planFigure},
    {"plan-cost", "A saved plan: perplexity and recall against the cache", "Cost", planCostFigure}};

} // namespace
} // namespace ga::ui
