#include "ui/figures/fit/fit_figures.h"

#include "core/atlas/published.h"
#include "core/io/csv.h"
#include "ui/figures/atlas/atlas_marks.h"
#include "ui/figures/phrases.h"
#include "ui/format.h"

#include <algorithm>

namespace ga::ui {
namespace {

struct NamedDecay {
    QString name;
    Decay decay;
    Look look;
    bool thinTail = false;
};

using Decays = std::vector<NamedDecay>;

/// Far distances lie much closer than a line is wide, so they are averaged in steps of 1/32 octave.
std::vector<PlotPoint> thinned(const Curve& curve)
{
    constexpr double step = 1.0219;
    std::vector<PlotPoint> points;
    for (auto first = curve.begin(); first != curve.end();) {
        PlotPoint sum;
        auto next = first;
        do {
            sum.x += next->distance;
            sum.y += next->attention;
            ++next;
        } while (next != curve.end() && next->distance < first->distance * step);
        const auto count = static_cast<double>(next - first);
        points.push_back({sum.x / count, sum.y / count});
        first = next;
    }
    return points;
}

PlotPoint markerAt(const QString& name, const CurvePoint& point)
{
    return {.x = point.distance,
            .y = point.attention,
            .tip = QString("%1\nd = %2\nA(d) = %3")
                       .arg(name, formatNumber(point.distance, 0), QString::number(point.attention, 'g', 4))};
}

std::string decaysCsv(const Decays& curves)
{
    std::string csv = csvLine({"curve", "part", "distance", "attention", "line", "residual", "gamma", "r2"});
    for (const NamedDecay& curve : curves) {
        const std::string name = curve.name.toStdString();
        const Fit& fit = curve.decay.fit;
        for (size_t index = 0; index < fit.points.size(); ++index) {
            const auto [distance, attention] = fit.points[index];
            csv +=
                csvLine({name, "fitted", distance, attention, fit.at(distance),
                         index < fit.residuals.size() ? fit.residuals[index] : noValue, fit.gamma, fit.r2});
        }
        for (const auto [distance, attention] : curve.decay.curve)
            csv += csvLine({name, "measured", distance, attention, {}, {}, {}, {}});
        for (const auto [distance, attention] : curve.decay.uniform)
            csv += csvLine({name, "uniform", distance, attention, {}, {}, curve.decay.uniformGamma, {}});
    }
    return csv;
}

void addCurve(XyPlot& plot, const NamedDecay& curve, bool alone)
{
    const auto& [name, decay, look, thinTail] = curve;
    const Fit& fit = decay.fit;
    const bool pairs = decay.kind == CurveKind::Pairs;
    std::vector<Series>& series = plot.panels[0].series;
    series.push_back({.look = {look.ink, Marker::None, Line::Solid, 0.7, pairs ? 0.5 : 0.3},
                      .points = thinned(decay.curve)});

    const Look lineLook{alone ? Ink::Text : look.ink, Marker::None, Line::Solid, alone ? 0.85 : 1};
    if (fit.valid()) {
        const auto on = [&](double distance) { return PlotPoint{distance, fit.at(distance)}; };
        series.push_back(
            {.look = lineLook, .points = {on(fit.range.low), on(fit.range.high)}, .setsRange = false});
    }

    Look markerLook = look;
    markerLook.weight = pairs ? 0.7 : 0.95;
    Series fitted{.look = markerLook};
    Series residuals{.look = {look.ink, look.marker, Line::Solid, 0.6}};
    Curve departures;
    for (size_t index = 0; index < fit.points.size(); ++index) {
        fitted.points.push_back(markerAt(name, fit.points[index]));
        if (index < fit.residuals.size())
            departures.push_back({fit.points[index].distance, fit.residuals[index]});
    }
    residuals.points = thinned(departures);
    if (pairs && decay.sampling == Sampling::EveryDistance)
        residuals.look.marker = Marker::None;
    else
        series.push_back(std::move(fitted));
    plot.panels[1].series.push_back(std::move(residuals));

    if (!pairs) {
        Series unfitted{.look = markerLook};
        unfitted.look.opacity = 0.4;
        for (const CurvePoint& point : decay.curve)
            if (point.distance < fit.range.low || point.distance > fit.range.high)
                unfitted.points.push_back(markerAt(name + ", outside the fit", point));
        series.push_back(std::move(unfitted));
    }

    const QString result =
        gammaText(fit.gamma, fit.r2, decay.graded) + (thinTail ? ", under 1% of weight in range" : "");
    if (alone)
        plot.legend.insert(plot.legend.end(), {{"measured", markerLook}, {result, lineLook}});
    else
        plot.legend.push_back({name + ": " + result, {look.ink, look.marker, Line::Solid}});
}

/// Of a crowd, only the fitted points, joined.
void addBareCurve(XyPlot& plot, const NamedDecay& curve)
{
    const Fit& fit = curve.decay.fit;
    const Look look{curve.look.ink, Marker::None, Line::Solid, 0.5, 0.7};
    Curve departures;
    for (size_t index = 0; index < fit.residuals.size(); ++index)
        departures.push_back({fit.points[index].distance, fit.residuals[index]});
    plot.panels[0].series.push_back({.look = look, .points = thinned(fit.points)});
    plot.panels[1].series.push_back({.look = look, .points = thinned(departures)});
}

/// One grey baseline if all the curves share it, and otherwise each in the colour of the first curve that has
/// it.
void addBaselines(XyPlot& plot, const Decays& curves)
{
    const auto label = [](const NamedDecay& curve) {
        return "uniform attention: γ = " + formatNumber(curve.decay.uniformGamma, 3);
    };
    const bool shared =
        std::ranges::all_of(curves, [&](const auto& curve) { return label(curve) == label(curves[0]); });
    QStringList drawn;
    for (const NamedDecay& curve : curves) {
        if (curve.decay.uniform.empty() || drawn.contains(label(curve)))
            continue;
        drawn << label(curve);
        const Look look{shared ? Ink::Muted : curve.look.ink, Marker::None, Line::Dashed, 0.75};
        std::vector<Series>& series = plot.panels[0].series;
        series.insert(series.begin(), {.look = look, .points = thinned(curve.decay.uniform)});
        plot.legend.push_back({label(curve), look});
    }
}

QString detailsOf(const Decay& decay)
{
    const auto [ends, over] = shownInterval(decay.ci, decay.ciFit);
    return ends.valid() ? "; 95% over " + textOf(over) + ": " + intervalText(ends) : QString();
}

FigurePtr decayFigure(FigureInfo info, Decays curves, std::optional<Range> bounds = {})
{
    std::erase_if(curves, [](const NamedDecay& curve) { return curve.decay.curve.empty(); });
    if (curves.empty())
        return nullptr;
    const Decay& first = curves[0].decay;
    const bool pairs = first.kind == CurveKind::Pairs;
    const bool sameRange = std::ranges::all_of(
        curves, [&](const auto& curve) { return curve.decay.fit.range == first.fit.range; });
    info.subtitle = QString("%1 curve%2").arg(pairs ? "Pairs" : "Anchored", curves.size() > 1 ? "s" : "");
    if (sameRange)
        info.subtitle += ", fitted on d = " + rangeText(first.fit.range);
    if (curves.size() == 1)
        info.subtitle += detailsOf(first);
    info.caption.prepend(
        QString("Least squares of log A on log d%1; residuals are in natural logs. ")
            .arg(pairs && first.sampling == Sampling::Binned ? " in quarter-octave bins" : ""));
    const std::size_t named = curves.size() > mostDetailedCurves ? 0 : curves.size();
    info.aspect = std::clamp(0.72 + 0.045 * static_cast<double>(named), 0.85, 1.3); // for the legend

    XyPlot plot{.info = std::move(info), .x = {.title = "Distance d (tokens)", .log = true}};
    plot.panels = {{.y = {.title = "Attention A(d)", .log = true, .style = TickStyle::Powers}},
                   {.y = {.title = "Residual", .include = {-0.05, 0.05}},
                    .rules = {{Qt::Horizontal, 0, {}, Ink::Muted, Line::Solid}},
                    .height = 0.28}};
    for (NamedDecay curve : curves) {
        if (!sameRange)
            curve.name += " (d " + rangeText(curve.decay.fit.range) + ")";
        if (named == 0)
            addBareCurve(plot, curve);
        else
            addCurve(plot, curve, curves.size() == 1);
    }
    addBaselines(plot, curves);
    if (sameRange || bounds)
        plot.span = {first.fit.range, bounds};
    plot.info.csv = [curves = std::move(curves)] { return decaysCsv(curves); };
    return xyFigure(std::move(plot));
}

const Decay* modelDecay(const Analysis& analysis, CurveKind kind)
{
    if (kind == CurveKind::Pairs)
        return &analysis.pairs;
    return analysis.anchored ? &*analysis.anchored : nullptr;
}

} // namespace

FigurePtr fitFigure(std::span<const Measurement> measurements)
{
    if (measurements.empty())
        return nullptr;
    const bool oneModel = std::ranges::all_of(
        measurements, [&](const Measurement& one) { return one.name == measurements[0].name; });
    Decays curves;
    for (const Measurement& one : measurements) {
        const std::optional<Decay> decay = decayOf(one);
        if (!decay)
            continue;
        Look look = lookOf({.corpus = one.corpus, .source = one.source});
        const auto taken = [&](const NamedDecay& other) { return other.look.ink == look.ink; };
        for (int index = 2; index < seriesInks && std::ranges::any_of(curves, taken); ++index)
            look = seriesLook(index);
        curves.push_back(
            {(oneModel ? QString() : textOf(one.name) + ", ") + textOf(nameOf(one.corpus)), *decay, look});
    }
    QString title = oneModel ? textOf(measurements[0].name) : "Attention against distance";
    if (oneModel && curves.size() == 1)
        title += ", " + curves[0].name;
    return decayFigure({.name = "fit",
                        .title = title,
                        .caption = "For the atlas γ, A(d) is the weight from the query d tokens later to a "
                                   "fixed key, averaged over all heads. " +
                                   creditOf(measurements)},
                       std::move(curves));
}

FigurePtr fitFigure(const Analyzer& analyzer, const Analysis& analysis, CurveKind kind,
                    const QList<int>& heads, const FitOptions& options, bool apart)
{
    const Profile& profile = analyzer.profile();
    Decays curves;
    for (const int cell : heads) {
        if (const HeadResult* result = analysis.headInCell(cell))
            curves.push_back({QString("layer %1, head %2").arg(result->layer).arg(result->head),
                              analyzer.headDecay(result->layer, result->head, kind, options),
                              seriesLook(static_cast<int>(curves.size())),
                              kind == CurveKind::Pairs && result->thinTail()});
    }
    if (const Decay* mean = modelDecay(analysis, kind); heads.isEmpty() && mean != nullptr)
        curves.push_back({"mean of all heads", *mean, seriesLook(0)});
    const QString subject = curves.size() == 1 ? curves[0].name : counted(std::ssize(curves), "head");
    for (const PartResult& part :
         apart&& heads.size() < 2 ? std::span(analysis.parts) : std::span<const PartResult>()) {
        const HeadResult* head = heads.empty() ? nullptr : analysis.headInCell(heads[0]);
        const auto add = [&](Decay decay) {
            curves.push_back(
                {textOf(nameOf(part.part)), std::move(decay), seriesLook(static_cast<int>(curves.size()))});
        };
        if (!head)
            add(kind == CurveKind::Pairs ? part.pairs : part.anchored.value_or(Decay()));
        else if (part.part >= Part::Left)
            add(analyzer.headDecay(head->layer, head->head, part.part, options));
    }
    return decayFigure({.name = "fit",
                        .title = textOf(profile.title()) + ": " + subject,
                        .caption = protocolOf(kind, profile) + u' ' + originOf(profile)},
                       std::move(curves),
                       kind == CurveKind::Pairs ? std::optional(widestFitRange(profile)) : std::nullopt);
}

FigurePtr overlayFigure(FigureInfo info, const std::vector<std::pair<QString, Decay>>& decays)
{
    Decays curves;
    for (const auto& [name, decay] : decays)
        curves.push_back({name, decay, seriesLook(static_cast<int>(curves.size()))});
    return decayFigure(std::move(info), std::move(curves));
}

FigurePtr compareFigure(const std::vector<Compared>& results, CurveKind kind)
{
    if (results.empty())
        return nullptr;
    const QStringList names = distinctTitles(results);
    Decays curves;
    for (int index = 0; index < std::ssize(results); ++index)
        if (const Decay* mean = modelDecay(results[index].analysis, kind))
            curves.push_back({names[index], *mean, seriesLook(index)});
    return decayFigure({.name = "compare",
                        .title = "Attention against distance, mean of all heads",
                        .caption = protocolOf(kind, results[0].profile) + u' ' + originOf(results, kind)},
                       std::move(curves));
}

} // namespace ga::ui
