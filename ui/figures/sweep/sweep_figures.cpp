#include "ui/figures/sweep/sweep_figures.h"

#include "core/experiments/sweep/report.h"
#include "ui/figures/experiment_figures.h"
#include "ui/figures/phrases.h"
#include "ui/format.h"
#include "ui/plots/xy/xy_plot.h"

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
                            textOf(nameOf(decay.kind)),
                            gammaText(decay.fit.gamma, decay.fit.r2, decay.graded), interval),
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

} // namespace

FigurePtr sweepFigure(const SweepResult& result)
{
    Series anchored{"atlas γ", seriesLook(0, Line::Solid)};
    Series pairs{"γ", seriesLook(1, Line::Solid)};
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
            QString("The same tokens at every θ. %1γ on d = %2; %3 at T = %4. Whiskers are 95% over "
                    "sequences; half-filled and hollow marks are coarse and poor fits. Broken: "
                    "perplexity over %5% above that at θ %6. ")
                .arg(first.anchored ? "Atlas γ on d = " + rangeText(first.anchored->fit.range) + ". " : "",
                     rangeText(first.pairs.fit.range), padeName(), QString::number(first.padeLength),
                     QString::number(100 * SweepResult::brokenExcess),
                     scaleText(result.baseline().scale) +
                         (result.baselineBroken() ? " within the training length" : "")) +
            textOf(captionOf(result.provenance)),
        .aspect = 1};
    return xyFigure(std::move(plot));
}

namespace {

const ExperimentFigures<SweepResult> sweepFigures{
    {"sweep", "A saved θ sweep: γ beside γ_Padé, with sink mass and loss", "Curves", sweepFigure}};

} // namespace
} // namespace ga::ui
