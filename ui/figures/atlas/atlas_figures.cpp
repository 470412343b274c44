#include "ui/figures/atlas/atlas_figures.h"

#include "core/atlas/summary.h"
#include "core/decay/prediction.h"
#include "core/io/csv.h"
#include "ui/figures/atlas/atlas_marks.h"
#include "ui/figures/phrases.h"
#include "ui/format.h"

#include <algorithm>
#include <array>
#include <map>

namespace ga::ui {
namespace {

QString whiskersNote(Measurements measurements)
{
    return "Whiskers: 95% " + textOf(intervalsOf(measurements)) + '.';
}

/// The strip for a measurement that has no place on the axis; empty if it has one.
QString stripOf(const AtlasModel& model, ScatterAxis axis)
{
    if ((axis == ScatterAxis::Theta ? model.theta : model.parameters) > 0)
        return {};
    const bool named =
        axis == ScatterAxis::Theta && model.position && model.position != PositionScheme::Rotary;
    return named ? textOf(nameOf(*model.position)) : "unknown";
}

Series padeCurve(int length)
{
    Series curve{.name = QString("%1 at T = %2").arg(padeName()).arg(length),
                 .look = {Ink::Text, Marker::None, Line::Solid, 0.85, 0.8},
                 .inLegend = false,
                 .setsRange = false};
    constexpr int stepsPerDecade = 16;
    for (int step = 0; step <= 13 * stepsPerDecade; ++step) {
        const double theta = std::pow(10.0, double(step) / stepsPerDecade);
        curve.points.push_back({theta, padeGamma(theta, length)});
    }
    return curve;
}

XyPlot scatterPlot(Measurements measurements, ScatterAxis axis, int length)
{
    const bool byTheta = axis == ScatterAxis::Theta;
    XyPlot plot{
        .info = atlasInfo(
            measurements, "scatter",
            byTheta ? "Attention decay against rotary base" : "Attention decay against model size",
            whiskersNote(measurements) +
                QString(" Points of about the same %1 are spread sideways.").arg(byTheta ? "θ" : "size")),
        .legend = atlasLegend(measurements)};
    plot.x = byTheta ? Axis{.title = "Rotary base θ", .log = true, .style = TickStyle::Powers}
                     : Axis{.title = "Parameters", .log = true, .style = TickStyle::Short};
    for (const Measurement& measurement : measurements)
        if (const QString strip = stripOf(measurement.model, axis);
            !strip.isEmpty() && !plot.strips.contains(strip))
            plot.strips << strip;
    plot.strips.sort();

    std::vector<PlotPoint> points;
    for (int index = 0; index < std::ssize(measurements); ++index) {
        const AtlasModel& model = measurements[index].model;
        PlotPoint& point = points.emplace_back(pointOf(measurements, index));
        point.x = byTheta ? model.theta : model.parameters;
        point.strip = static_cast<int>(plot.strips.indexOf(stripOf(model, axis)));
    }
    plot.brackets =
        spreadSideways(measurements, points, {byTheta ? 0.021 : 0.014, byTheta ? 0.5 : 0.14, true});

    // Some room to each side, so that one model alone has an axis.
    for (const PlotPoint& point : points) {
        if (point.strip < 0)
            plot.x.include.insert(plot.x.include.end(), {point.x / 1.5, point.x * 1.5});
    }
    if (plot.x.include.empty())
        plot.x.include = byTheta ? std::vector{5e3, 2e6} : std::vector{1e8, 1e10};

    Panel panel{.y = {.title = "Atlas γ"}, .series = seriesOf(measurements, points)};
    addPhases(panel, Qt::Horizontal);
    panel.rules.push_back(baselineRule(Qt::Horizontal));
    if (byTheta) {
        const Series& curve = *panel.series.insert(panel.series.begin(), padeCurve(length));
        plot.legend.push_back({curve.name, curve.look});
    }
    plot.panels.push_back(std::move(panel));
    return plot;
}

Series lineOfEquality(const QString& name)
{
    return {.name = name,
            .look = {Ink::Text, Marker::None, Line::Solid, 0.85, 0.8},
            .points = {{-10, -10}, {10, 10}},
            .setsRange = false};
}

QString percent(double share)
{
    return formatNumber(100 * share, 1) + u'%';
}

/// 0.05, doubled until a histogram has no more than sixty bins.
double binWidthFor(const Quartiles& gamma)
{
    double width = 0.05;
    while (std::max(gamma.highest, 1.0) - std::min(gamma.lowest, 1.0) > 60 * width)
        width *= 2;
    return width;
}

} // namespace

FigurePtr scatterFigure(Measurements measurements, ScatterAxis axis)
{
    return xyFigure(scatterPlot(measurements, axis, defaultPadeLength));
}

FigurePtr predictionFigure(Measurements measurements, double theta, int length)
{
    XyPlot plot = scatterPlot(measurements, ScatterAxis::Theta, length);
    const double gamma = padeGamma(theta, length);
    const Placement placement = placeAmong(gamma, headlineOf(measurements));
    const QString value = padeName() + " = " + formatNumber(gamma, 3);
    plot.info.name = "prediction";
    plot.info.title = "Where the prediction falls in the atlas";
    plot.info.subtitle =
        QString("%1 at θ = %2 and T = %3").arg(value, QString::number(theta, 'g', 9)).arg(length);
    if (placement.count > 0)
        plot.info.subtitle +=
            QString(", above %1% of %2")
                .arg(formatNumber(placement.percentile, 0), counted(placement.count, "measurement"));
    plot.info.caption.prepend(padeName() + u' ' + textOf(standing::pade) + ". ");

    Panel& panel = plot.panels.front();
    for (Series& series : panel.series) {
        series.look.opacity *= series.look.marker == Marker::None ? 1 : 0.55;
        series.labels = Series::Labels::WhenSelected;
    }
    panel.rules.push_back({Qt::Horizontal, gamma, {}, Ink::Green, Line::Dotted});
    panel.series.push_back(
        {.look = {Ink::Green, Marker::Pentagon, Line::None, 1.8},
         .points = {{.x = theta, .y = gamma, .tip = withoutScripts(value), .label = value}},
         .labels = Series::Labels::Always});
    plot.legend.push_back({"prediction", panel.series.back().look});
    return xyFigure(std::move(plot));
}

FigurePtr histogramFigure(Measurements measurements)
{
    const double median = summarise(headlineOf(measurements)).modelGamma.median;
    const double width = binWidthFor(summarise(measurements).gamma);
    std::vector<PlotPoint> points;
    points.reserve(measurements.size());
    for (int index = 0; index < std::ssize(measurements); ++index)
        points.push_back(pointOf(measurements, index));
    std::ranges::stable_sort(points, {}, [&](const PlotPoint& point) {
        return std::tuple(measurements[point.id].source, measurements[point.id].corpus, point.fill);
    });
    std::map<double, int> heights;
    double tallest = 3;
    for (PlotPoint& point : points) {
        const double bin = std::floor((point.y - 1) / width + 1e-9);
        point.x = 1 + (bin + 0.5) * width;
        point.low = heights[bin]++;
        point.y = point.high = point.low + 1;
        tallest = std::max(tallest, point.y);
    }

    Panel panel{.y = {.title = "Measurements", .style = TickStyle::Whole, .low = 0, .high = 1.22 * tallest},
                .series = seriesOf(measurements, points)};
    for (Series& series : panel.series) {
        series.barWidth = width;
        if (series.labels != Series::Labels::Always)
            series.labels = Series::Labels::WhenSelected;
    }
    panel.rules = {{Qt::Vertical, median, "median " + formatNumber(median, 3), Ink::Text, Line::Solid},
                   baselineRule(Qt::Vertical)};
    panel.rules.back().label.clear(); // there is no room beside the median's
    addPhases(panel, Qt::Vertical);

    XyPlot plot{.info = atlasInfo(measurements, "histogram", "Distribution of γ",
                                  "Each block is one measurement. The median is of the models' means."),
                .x = {.title = "Atlas γ", .include = {0.7, 1.1}},
                .panels = {std::move(panel)}};
    plot.info.aspect = 0.62;
    const Rule baseline = baselineRule(Qt::Vertical);
    plot.legend.push_back({baseline.label, {baseline.ink, Marker::None, baseline.line}});
    for (LegendEntry entry : atlasLegend(measurements)) {
        entry.swatch = LegendEntry::Swatch::Block;
        // Blocks have no shape, so a source's corpora look alike unless they are published.
        const bool oneColour = entry.look.ink == Ink::Mine || entry.look.ink == Ink::Green;
        const bool sameColour =
            oneColour && !plot.legend.empty() && plot.legend.back().look.ink == entry.look.ink;
        if (oneColour)
            entry.name = entry.name.section(',', 0, 0);
        if (entry.look.marker != Marker::Triangle && !sameColour)
            plot.legend.push_back(entry);
    }
    return xyFigure(std::move(plot));
}

FigurePtr padeFigure(Measurements measurements)
{
    return markedPadeFigure(measurements, noValue);
}

FigurePtr markedPadeFigure(Measurements measurements, double predicted)
{
    std::vector<PlotPoint> points;
    std::vector<Measurement> shown;
    std::string csv = csvLine({"model", "corpus", "source", "theta", "length", "gamma_pade", "gamma", "r2"});
    for (int index = 0; index < std::ssize(measurements); ++index) {
        const Measurement& one = measurements[index];
        if (!(one.model.theta > 0))
            continue;
        const int length = one.source != Source::Published && one.range ? one.range->high : defaultPadeLength;
        PlotPoint& point = points.emplace_back(pointOf(measurements, index));
        point.x = padeGamma(one.model.theta, length);
        point.tip += QString("\nγ_Padé = %1 at T = %2").arg(formatNumber(point.x, 3)).arg(length);
        shown.push_back(one);
        csv += csvLine({one.name, std::string(nameOf(one.corpus)), std::string(nameOf(one.source)),
                        one.model.theta, length, point.x, one.gamma, one.r2});
    }
    const std::vector<Bracket> brackets = spreadSideways(measurements, points, {0.0016, 0.036});

    const PadeError error = padeError(headlineOf(measurements));
    const auto withError = [&](const QString& name, double share) {
        return error.count > 0 ? name + ": median error " + percent(share) : name;
    };
    Panel panel{.y = {.title = "Measured γ", .include = {0.7, 1.05}},
                .series = seriesOf(measurements, points)};
    Series constant =
        lineOfEquality(withError("always " + formatNumber(error.constantGuess, 3), error.constant));
    constant.look = {Ink::Muted, Marker::None, Line::Dashed};
    constant.points = {{-10, error.constantGuess}, {10, error.constantGuess}};
    panel.series.insert(panel.series.begin(), {lineOfEquality(withError(padeName(), error.pade)), constant});

    if (std::isfinite(predicted))
        panel.rules.push_back({Qt::Vertical, predicted, "your θ", Ink::Green, Line::Dotted});

    QString notes = whiskersNote(measurements) +
                    " Rotary models only, at T = 2000 (unpublished ones at their longest distance); points "
                    "that share a prediction are spread sideways.";
    if (error.count > 0)
        notes +=
            QString(" The errors are relative, over %1 in Phase A on text, with θ as their rows give it.")
                .arg(counted(error.count, "measurement"));
    XyPlot plot{.info = atlasInfo(shown, "pade", "Measured γ against the prediction from θ", notes),
                .x = {.title = "Predicted " + padeName(), .include = {0.73, 1.01}},
                .panels = {std::move(panel)},
                .legend = atlasLegend(shown)};
    if (error.count > 0)
        plot.info.subtitle =
            QString("θ alone predicts γ %1 than a constant does: it misses by a median %2, against %3.")
                .arg(error.pade < error.constant ? "better" : "no better", percent(error.pade),
                     percent(error.constant));
    plot.brackets = brackets;
    plot.info.csv = [csv] { return csv; };
    return xyFigure(std::move(plot));
}

FigurePtr textRandomFigure(Measurements measurements)
{
    std::map<std::string_view, int> indexOf;
    for (int index = 0; index < std::ssize(measurements); ++index)
        indexOf[measurements[index].key] = index;
    Series published{.name = "published", .look = {Ink::Blue, Marker::Circle}};
    Series measured{.name = "measured", .look = lookOf({.source = Source::Measured})};
    Series mine{.name = "yours", .look = lookOf({.source = Source::Mine}), .labels = Series::Labels::Always};
    std::string csv = csvLine({"model", "source", "gamma_random", "gamma_text", "delta_gamma", "grade"});
    std::vector<Measurement> shown;
    std::map<Source, std::vector<double>> deltas;
    std::vector<double> extent{0.6, 1.1};
    for (const ModelGammas& model : gammasByModel(measurements)) {
        if (!std::isfinite(model.delta()))
            continue;
        PlotPoint point{
            .x = model.random, .y = model.text, .label = textOf(model.name), .fill = fillOf(model.grade)};
        point.tip = QString("%1\ntext γ = %2, random γ = %3\nΔγ = %4; worst fit: %5")
                        .arg(point.label, formatNumber(model.text, 3), formatNumber(model.random, 3),
                             formatNumber(model.delta(), 3), textOf(nameOf(model.grade)));
        if (model.range)
            point.tip += "\nboth on d = " + rangeText(*model.range);
        for (const std::string& key : model.keys) {
            const int index = indexOf.at(key);
            point.aliases << index;
            shown.push_back(measurements[index]);
            if (point.id == noItem && measurements[index].corpus == Corpus::Text)
                point.id = index;
        }
        const std::array bySource{&published, &mine, &measured};
        bySource[static_cast<int>(model.source)]->points.push_back(point);
        deltas[model.source].push_back(model.delta());
        extent.insert(extent.end(), {model.text, model.random});
        csv += csvLine({model.name, std::string(nameOf(model.source)), model.random, model.text,
                        model.delta(), std::string(nameOf(model.grade))});
    }
    XyPlot plot{.info = atlasInfo(shown, "text-random", "What real text changes",
                                  "Only runs of one range and length are set against each other. Repeats are "
                                  "averaged, and the worst fit gives the "
                                  "grade. Above the line, attention decays faster on text."),
                .x = {.title = "γ on random tokens", .include = extent},
                .panels = {{.y = {.title = "γ on text", .include = extent},
                            .series = {lineOfEquality("no change"), published, measured, mine},
                            .rules = {{Qt::Horizontal, 1, "γ = 1"}, {Qt::Vertical, 1}}}},
                .legend = atlasLegend(shown)};
    std::erase_if(plot.legend, [](const LegendEntry& entry) { return entry.fill == Fill::Solid; });
    plot.info.subtitle = "No model is shown on both text and random tokens";
    if (!deltas.empty()) {
        const Source source = headlineOf(shown)[0].source;
        const QString kind = deltas.size() > 1 ? sourceText(source) + " model" : "model";
        plot.info.subtitle = counted(std::ssize(deltas[source]), kind) +
                             " on both: text changes γ by a median of " +
                             formatNumber(quantile(deltas[source], 0.5), 3) + u'.';
    }
    plot.info.aspect = 0.85;
    plot.info.csv = [csv] { return csv; };
    return xyFigure(std::move(plot));
}

} // namespace ga::ui
