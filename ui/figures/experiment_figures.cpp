#include "ui/figures/experiment_figures.h"

#include "core/base/format.h"
#include "core/experiments/wording.h"
#include "core/io/csv.h"
#include "ui/figures/field/field_figures.h"
#include "ui/figures/phrases.h"
#include "ui/format.h"
#include "ui/plots/heatmap/heatmap.h"
#include "ui/plots/xy/xy_plot.h"

#include <algorithm>

namespace ga::ui {
namespace {

QString scaleText(double scale)
{
    return "× " + QString::number(scale);
}

PlotPoint gammaPoint(const SweepPoint& point, const Decay& decay)
{
    const QString interval = decay.ci.valid() ? "\n95% over sequences: " + intervalText(decay.ci) : "";
    return {.x = point.scale,
            .y = decay.fit.gamma,
            .low = decay.ci.low,
            .high = decay.ci.high,
            .tip = QString("θ %1 = %2\n%3 %4%5")
                       .arg(scaleText(point.scale), QString::number(point.theta, 'g', 8),
                            textOf(nameOf(decay.kind)), gammaText(decay.fit.gamma, decay.fit.r2), interval),
            .fill = fillOf(decay.fit.grade())};
}

/// Each run of broken points is tinted, as far as halfway to its neighbours.
std::vector<Zone> brokenZones(const SweepResult& result)
{
    constexpr double beyond = std::numeric_limits<double>::infinity();
    const std::vector<SweepPoint>& points = result.points;
    const auto before = [&](std::size_t index) {
        if (index == 0 || index == points.size())
            return index == 0 ? -beyond : beyond;
        return std::sqrt(points[index - 1].scale * points[index].scale);
    };
    std::vector<Zone> zones;
    for (std::size_t index = 0; index < points.size(); ++index) {
        if (!result.broken(points[index]))
            continue;
        if (index == 0 || !result.broken(points[index - 1]))
            zones.push_back({.orientation = Qt::Vertical, .from = before(index), .ink = Ink::Red});
        zones.back().to = before(index + 1);
    }
    return zones;
}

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

std::string probeCsv(const ProbeResult& result)
{
    std::string csv = csvLine({"layer", "head", "distance", "attention", "control", "reach"});
    for (const ProbedHead& head : result.heads) {
        for (std::size_t index = 0; index < result.distances.size(); ++index)
            csv += csvLine({head.layer, head.head, result.distances[index], head.attention[index],
                            head.control[index], result.reach(head)});
    }
    return csv;
}

} // namespace

FigurePtr sweepFigure(const SweepResult& result)
{
    Series anchored{"anchored γ", seriesLook(0, Line::Solid)};
    Series pairs{"pairs γ", seriesLook(1, Line::Solid)};
    Series pade{padeName(), {Ink::Text, Marker::Star, Line::Dashed, 0.8}};
    Series sink{.name = "sink mass", .look = seriesLook(2, Line::Solid), .inLegend = false};
    Series loss{.name = "loss", .look = seriesLook(3, Line::Solid), .inLegend = false};
    XyPlot plot{.x = {.title = "Multiple of θ", .log = true}};
    for (const SweepPoint& point : result.points) {
        if (point.anchored)
            anchored.points.push_back(gammaPoint(point, *point.anchored));
        pairs.points.push_back(gammaPoint(point, point.pairs));
        pade.points.push_back({point.scale, point.gammaPade});
        sink.points.push_back({point.scale, point.sinkMass});
        loss.points.push_back({point.scale, point.loss});
        plot.x.ticks.push_back({point.scale, scaleText(point.scale)});
    }

    const SweepPoint& first = result.points.front();
    const std::vector<Zone> zones = brokenZones(result);
    plot.panels = {{.y = {.title = "γ"}, .series = {pade, pairs, anchored}, .zones = zones, .height = 2.4},
                   {.y = {.title = "Sink mass", .include = {0}}, .series = {sink}, .zones = zones},
                   {.y = {.title = "Loss, nats"}, .series = {loss}, .zones = zones}};
    if (first.anchored)
        plot.panels[0].rules.push_back(
            {Qt::Horizontal, first.anchored->uniformGamma, "uniform, anchored", Ink::Muted, Line::Dotted});
    if (!zones.empty())
        plot.legend.push_back({"model broken", {Ink::Red}, Fill::Solid, LegendEntry::Swatch::Band});
    plot.info = {
        .name = "sweep",
        .title = textOf(subjectOf(result.provenance)),
        .subtitle = "γ as θ is rescaled from " + QString::number(first.theta / first.scale, 'g', 8),
        .caption =
            QString("The same tokens at every θ. %1Pairs γ on d = %2; %3 at T = %4. Whiskers are 95% over "
                    "sequences; half-filled and hollow marks are coarse and poor fits. Broken: "
                    "perplexity over %5% above that at θ %6. ")
                .arg(first.anchored ? "Anchored γ on d = " + rangeText(first.anchored->fit.range) + ". " : "",
                     rangeText(first.pairs.fit.range), padeName(), QString::number(first.padeLength),
                     QString::number(100 * SweepResult::brokenExcess), scaleText(result.baseline().scale)) +
            originOf(result.provenance),
        .aspect = 1};
    return xyFigure(std::move(plot));
}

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
                 .subtitle = QString("What a shorter window costs, with the sink %1")
                                 .arg(result.keepSink ? "kept" : "dropped"),
                 .caption =
                     "Loss is the mean over all positions; whiskers are 95% over sequences, of the rise "
                     "above full attention. The cache is one sequence's keys and values at 16 bits. " +
                     prediction + originOf(result.provenance),
                 .aspect = 0.85,
                 .csv = [result] { return windowCsv(result); }};
    return xyFigure(std::move(plot));
}

FigurePtr probeFigure(const ProbeResult& result)
{
    const auto kept = std::make_shared<const ProbeResult>(result);
    const auto tip = [kept](int layer, int column, float /*value*/) {
        const ProbedHead& head = kept->strongest(layer, column);
        return QString("Layer %1, distance %2\nhead %3 gives %4, and its control %5")
            .arg(layer)
            .arg(kept->distances[column])
            .arg(head.head)
            .arg(formatNumber(head.attention[column], 3), formatNumber(head.control[column], 3));
    };
    Heatmap map{.info = {.name = "probe",
                         .title = textOf(subjectOf(result.provenance)),
                         .subtitle = "Attention to a planted token, by each layer's strongest head",
                         .caption = "A pair A B is planted among random tokens, and A is repeated. A cell is "
                                    "the mean weight from that repeat to B, less the weight between two "
                                    "unrelated tokens as far apart. " +
                                    originOf(result.provenance),
                         .aspect = result.layers > 16 ? 1.05 : 0.75,
                         .csv = [kept] { return probeCsv(*kept); }},
                .rows = result.layers,
                .columns = static_cast<int>(result.distances.size()),
                .rowTitle = "Layer",
                .columnTitle = "Distance, tokens",
                .colors = {.title = "Attention above the control", .low = 0, .high = 1},
                .tip = tip};
    for (const int distance : result.distances)
        map.columnLabels << QString::number(distance);
    for (int layer = 0; layer < map.rows; ++layer) {
        for (int column = 0; column < map.columns; ++column)
            map.values.push_back(
                static_cast<float>(std::max(0.0, result.strongest(layer, column).lift(column))));
    }
    return heatmapFigure(std::move(map));
}

FigurePtr probeReachFigure(const ProbeResult& result)
{
    return fieldFigure(reachField(result), textOf(subjectOf(result.provenance)), originOf(result.provenance));
}

QString originOf(const Provenance& provenance)
{
    const ModelIdentity& model = provenance.model;
    const std::string subject =
        provenance.hasModel() ? formatted("{}{}{} ({}, {})", model.name, model.revision.empty() ? "" : " at ",
                                          model.revision, provenance.device, provenance.precision)
                              : "an ideal reader";
    return textOf(formatted("Measured with Gamma Atlas {}: {} on {}; seed {}.", provenance.programVersion,
                            subject, provenance.input, provenance.seed));
}

} // namespace ga::ui
