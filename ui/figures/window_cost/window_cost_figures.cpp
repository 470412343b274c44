#include "ui/figures/window_cost/window_cost_figures.h"

#include "core/base/format.h"
#include "core/experiments/window_cost/report.h"
#include "core/io/csv.h"
#include "ui/figures/experiment_figures.h"
#include "ui/figures/phrases.h"
#include "ui/format.h"
#include "ui/plots/xy/xy_plot.h"

namespace ga::ui {
namespace {

QString windowShareName()
{
    return "D" + subscript("f");
}

std::string windowCsv(const WindowCostResult& result)
{
    std::string csv = csvLine({"window", "loss", "excess", "excess_low", "excess_high", "cache_bytes"});
    for (const WindowPoint& point : result.points) {
        CsvCell bytes; // nine digits would round it
        bytes.written = std::to_string(point.cacheBytes);
        csv +=
            csvLine({point.window, point.loss, point.excess, point.excessCi.low, point.excessCi.high, bytes});
    }
    return csv;
}

} // namespace

FigurePtr windowCostFigure(const WindowCostResult& result)
{
    const WindowPoint& full = result.full();
    const WindowPoint& enough = result.sufficient();
    const QString tolerance = QString::number(100 * result.tolerance) + '%';
    Series loss{.name = "loss", .look = seriesLook(0, Line::Solid), .inLegend = false};
    Series cache{.name = "cache", .look = {Ink::Violet, Marker::Square, Line::Solid}, .inLegend = false};
    for (const WindowPoint& point : result.points) {
        const QString tip =
            QString("Window %1\nloss %2 nats\nperplexity %3 (%4% above full)\ncache %5")
                .arg(QString::number(point.window), formatNumber(point.loss, 3),
                     formatNumber(std::exp(point.loss), 2), formatNumber(100 * point.excess, 2),
                     textOf(formatBytes(point.cacheBytes)));
        const Interval excess = &point == &full ? Interval() : point.excessCi;
        loss.points.push_back({.x = 1.0 * point.window,
                               .y = point.loss,
                               .low = full.loss + std::log1p(excess.low),
                               .high = full.loss + std::log1p(excess.high),
                               .tip = tip});
        cache.points.push_back(
            {.x = 1.0 * point.window, .y = static_cast<double>(point.cacheBytes), .tip = tip});
    }

    XyPlot plot{.x = {.title = "Window, tokens", .log = true}};
    std::vector<Rule> rules{{Qt::Vertical, 1.0 * enough.window, {}, Ink::Green, Line::Solid}};
    plot.legend.push_back({QString("smallest within %1: %2").arg(tolerance).arg(enough.window),
                           {Ink::Green, Marker::None, Line::Solid, 0.6}});
    QString prediction;
    if (const WindowPoint* predicted = result.predicted()) {
        rules.push_back({Qt::Vertical, 1.0 * predicted->window, {}, Ink::Orange});
        plot.legend.push_back({windowShareName() + QString(" = %1 (unvalidated)").arg(predicted->window - 1),
                               {Ink::Orange, Marker::None, Line::Dashed, 0.6}});
        prediction = QString("%1 is for f = %2, T = %3 and the anchored %4. ")
                         .arg(windowShareName(), QString::number(result.prediction.share),
                              QString::number(result.prediction.length),
                              gammaText(result.anchored.gamma, result.anchored.r2));
    }
    plot.panels = {
        {.y = {.title = "Next-token loss, nats"}, .series = {loss}, .rules = rules, .height = 2.2},
        {.y = {.title = "Cache", .log = true, .style = TickStyle::Bytes}, .series = {cache}, .rules = rules}};
    plot.panels[0].rules.push_back({Qt::Horizontal, full.loss + std::log1p(result.tolerance),
                                    "full perplexity + " + tolerance, Ink::Muted, Line::Dotted});
    plot.info = {.name = "window-cost",
                 .title = textOf(subjectOf(result.provenance)),
                 .subtitle = QString("What a shorter window costs at %1 tokens, with the sink %2")
                                 .arg(full.window)
                                 .arg(result.keepSink ? "kept" : "dropped"),
                 .caption =
                     "Loss is the mean over all positions; whiskers are 95% over sequences, of the rise "
                     "above full attention. The cache is one sequence's keys and values at 16 bits. " +
                     prediction + textOf(captionOf(result.provenance)),
                 .aspect = 0.85,
                 .csv = [result] { return windowCsv(result); }};
    return xyFigure(std::move(plot));
}

namespace {

const ExperimentFigures<WindowCostResult> windowCostFigures{
    {"window-cost", "A saved window cost: loss and cache size by window, with D_f", "Curves",
     windowCostFigure}};

} // namespace
} // namespace ga::ui
