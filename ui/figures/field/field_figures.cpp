#include "ui/figures/field/field_figures.h"

#include "core/io/csv.h"
#include "core/profile/sinks.h"
#include "ui/figures/phrases.h"
#include "ui/format.h"
#include "ui/plots/chart/chart_figure.h"
#include "ui/plots/heatmap/heatmap.h"

#include <algorithm>

namespace ga::ui {
namespace {

bool doubtful(const FieldCell& cell)
{
    return cell.poor() || cell.thinTail || cell.staysNear;
}

/// Empty for a layer that has attention.
QString gapOf(const Field& field, int layer)
{
    if (field.headsIn(layer) > 0)
        return {};
    return field.gaps.empty() ? "no attention" : textOf(field.gaps[layer]);
}

QString tipOf(const Field& field, int layer, int head)
{
    if (head >= field.headsIn(layer))
        return QString("Layer %1\n%2")
            .arg(layer)
            .arg(field.headsIn(layer) > 0 ? counted(field.headsIn(layer), "head")
                 : field.gaps.empty()     ? "no attention"
                                          : gapOf(field, layer) + ", no attention");
    const FieldCell& cell = field.at(layer, head);
    QString tip = QString("Layer %1, head %2\n").arg(layer).arg(head);
    if (layer >= field.layersDone)
        return tip + "not measured yet";
    tip += textOf(field.quantity.name) + ": " + formatNumber(cell.value, field.quantity.decimals);
    if (std::isfinite(cell.r2))
        tip += QString("\nR² %1 (%2)").arg(formatNumber(cell.r2, 3), textOf(nameOf(gradeOf(cell.r2))));
    if (cell.staysNear)
        tip += "\nIt stays near: that γ is of a flat tail with little weight.";
    else if (cell.thinTail)
        tip += "\nUnder 1% of its weight lies in the fit range.";
    if (cell.role != Role::None)
        tip += "\nRole: " + textOf(nameOf(cell.role));
    if (cell.retrieves)
        tip += "\nIt retrieves what the model recalls.";
    return tip + (cell.habit.empty() ? "" : "\nInstead of a power law, it " + textOf(cell.habit) + '.');
}

std::string fieldCsv(const Field& field)
{
    const bool roles = hasRoles(field);
    std::vector<CsvCell> titles{"layer", "head", field.quantity.key, "fit_r2", "grade", "thin_tail"};
    if (roles)
        titles.emplace_back("role");
    std::string csv = csvLine(titles);
    for (int layer = 0; layer < field.layersDone; ++layer) {
        for (int head = 0; head < field.headsIn(layer); ++head) {
            const FieldCell& cell = field.at(layer, head);
            const bool fitted = field.quantity.curve.has_value();
            std::vector<CsvCell> cells{layer,
                                       head,
                                       cell.value,
                                       cell.r2,
                                       fitted ? CsvCell(std::string(nameOf(gradeOf(cell.r2)))) : CsvCell(),
                                       cell.thinTail ? 1 : 0};
            if (roles)
                cells.emplace_back(std::string(keyOf(cell.role)));
            csv += csvLine(cells);
        }
    }
    return csv;
}

std::vector<Heatmap::Badge> badgesOf(const Field& field)
{
    std::vector<Heatmap::Badge> badges;
    for (const auto& [role, marker] : {std::pair(Role::Previous, Marker::Square),
                                       {Role::Duplicate, Marker::Triangle},
                                       {Role::Induction, Marker::Diamond},
                                       {Role::Sink, Marker::Circle}}) {
        Heatmap::Badge& badge = badges.emplace_back(textOf(nameOf(role)), marker);
        badge.faint = role == Role::Sink; // most heads are
        for (int cell = 0; cell < std::ssize(field.cells); ++cell) {
            if (field.cells[cell].role == role)
                badge.cells.push_back(cell);
        }
    }
    Heatmap::Badge& star = badges.emplace_back("retrieves", Marker::Star);
    star.opposite = true;
    for (int cell = 0; cell < std::ssize(field.cells); ++cell) {
        if (field.cells[cell].retrieves)
            star.cells.push_back(cell);
    }
    return badges;
}

Field fieldWithRoles(const Analysis& analysis, Measure measure, const Field* roles)
{
    Field field = fieldOf(analysis, measure);
    if (roles)
        copyRoles(*roles, field);
    return field;
}

QString subtitleOf(const Field& field, const QString& subject)
{
    return textOf(field.quantity.name) + subject +
           (field.range ? ", on d = " + rangeText(*field.range) : QString());
}

FigureInfo infoOf(const std::shared_ptr<const Field>& field, const QString& name, const QString& title,
                  const QString& caption)
{
    return {.name = name,
            .title = title,
            .caption = textOf(field->quantity.meaning) + u' ' + caption,
            .csv = [field] { return fieldCsv(*field); }};
}

QString protocolAndOrigin(const Profile& profile, Measure measure)
{
    const std::optional<CurveKind> curve = quantityOf(measure).curve;
    return (curve ? protocolOf(*curve, profile) + u' ' : QString()) + originOf(profile);
}

/// γ always has the same scale, so that fields can be compared by eye and a colour keeps its meaning while
/// one fills or is refitted. Other scales hold every cell.
Axis colorsFor(const Field& field)
{
    const Quantity& quantity = field.quantity;
    Axis axis{.title = textOf(quantity.name), .log = quantity.logarithmic && !quantity.centre};
    if (quantity.centre == 1) {
        axis.low = 0;
        axis.high = FieldCell::nearGamma;
    } else if (quantity.centre) {
        double reach = 1e-3;
        const bool allDoubtful = std::ranges::all_of(field.cells, doubtful);
        for (const FieldCell& cell : field.cells) {
            if (allDoubtful || !doubtful(cell))
                reach = std::fmax(reach, std::abs(cell.value));
        }
        axis.low = -reach;
        axis.high = reach;
    } else if (axis.log) {
        axis.low = 1;
        axis.include = {10};
    } else {
        axis.include = {0};
    }
    return axis;
}

/// A log axis has no place for a distance of 0.
double shownValue(const Quantity& quantity, double value)
{
    return quantity.logarithmic && value < 1 ? 1 : value;
}

QString depthNotes(const Quantity& quantity)
{
    return QString(quantity.centre == 1 ? "Poor fits count too. A head that stays near, and whose γ would "
                                          "say otherwise, counts as 3. "
                                        : "") +
           (quantity.logarithmic ? "Distances under 1 are drawn at 1. " : "");
}

Series medianOf(const Field& field, const QString& name, Look look, bool relative)
{
    Series series{.name = name, .look = look, .band = true};
    const auto shown = [&](double value) { return shownValue(field.quantity, value); };
    const auto number = [&](double value) { return formatNumber(value, field.quantity.decimals); };
    const std::vector<Quartiles> layers = depthOf(field);
    for (int layer = 0; layer < std::ssize(layers); ++layer) {
        const Quartiles& heads = layers[layer];
        if (field.headsIn(layer) == 0)
            continue;
        series.points.push_back(
            {.x = relative ? layer / std::max(field.layers - 1.0, 1.0) : layer,
             .y = shown(heads.median),
             .low = shown(heads.lower),
             .high = shown(heads.upper),
             .tip = QString("%1\nLayer %2: median %3 of %4\nquartiles %5 and %6")
                        .arg(name, QString::number(layer), number(heads.median), counted(heads.count, "head"),
                             number(heads.lower), number(heads.upper))});
    }
    return series;
}

Panel depthPanel(const Quantity& quantity)
{
    Panel panel{.y = {.title = textOf(quantity.name), .log = quantity.logarithmic}};
    if (quantity.centre)
        panel.rules.push_back({Qt::Horizontal, *quantity.centre, quantity.centre == 1 ? "γ = 1" : ""});
    return panel;
}

Axis layerAxis(int layers)
{
    return {.title = "Layer", .style = TickStyle::Whole, .low = -0.6, .high = layers - 0.4};
}

} // namespace

FigurePtr fieldFigure(const Field& field, const QString& title, const QString& origin)
{
    const auto kept = std::make_shared<const Field>(field);
    Heatmap map{.info = infoOf(kept, "field", title, origin),
                .rows = field.layers,
                .columns = field.heads,
                .rowTitle = "Layer",
                .columnTitle = "Head",
                .colors = colorsFor(field),
                .centre = field.quantity.centre,
                .decimals = std::min(field.quantity.decimals, 2),
                .missingName = field.headsByLayer.empty() ? "no value" : "no head, or no value",
                .rowsDone = field.layersDone,
                .tip = [kept](int layer, int head, float /*value*/) { return tipOf(*kept, layer, head); },
                .badges = badgesOf(field)};
    map.info.subtitle = subtitleOf(field, " of each head");
    map.info.aspect = std::clamp(0.8 * field.layers / std::max(field.heads, 1), 0.62, 1.1);
    for (const FieldCell& cell : field.cells) {
        if (cell.staysNear)
            map.words[static_cast<int>(map.values.size())] = "near";
        map.values.push_back(static_cast<float>(cell.shown()));
        if (field.quantity.curve)
            map.struck.push_back(doubtful(cell));
    }
    for (int layer = 0; layer < std::ssize(field.headsByLayer); ++layer)
        map.gaps << gapOf(field, layer);
    map.struckName = field.quantity.curve == CurveKind::Pairs ? "γ says little: a poor fit or a thin tail"
                                                              : "γ says little: a poor fit";
    return heatmapFigure(std::move(map));
}

FigurePtr fieldFigure(const Profile& profile, const Analysis& analysis, Measure measure, const Field* roles)
{
    return fieldFigure(fieldWithRoles(analysis, measure, roles), textOf(profile.title()),
                       protocolAndOrigin(profile, measure));
}

FigurePtr headScatter(const Profile& profile, const Analysis& analysis, Measure across, Measure up,
                      const Field* roles)
{
    const Field xs = fieldOf(analysis, across);
    const Field ys = fieldWithRoles(analysis, up, roles);
    const auto axisOf = [](const Quantity& quantity) {
        return Axis{.title = textOf(quantity.name), .log = quantity.logarithmic};
    };
    Panel panel{.y = axisOf(ys.quantity),
                .series = {{"other heads", {Ink::Muted, Marker::Circle, Line::None, 0.8, 0.7}},
                           {"previous token", {Ink::Orange, Marker::Square}},
                           {"duplicate token", {Ink::Green, Marker::Triangle}},
                           {"induction", {Ink::Blue, Marker::Diamond}}}};
    std::string csv = csvLine({"layer", "head", xs.quantity.key, ys.quantity.key, "role"});
    for (const HeadResult& head : analysis.heads) {
        const int id = analysis.cellOf(head);
        const FieldCell& x = xs.cells[id];
        const FieldCell& y = ys.cells[id];
        Series& series = panel.series[y.role == Role::Sink ? 0 : static_cast<int>(y.role)];
        series.labels = Series::Labels::WhenSelected;
        series.points.push_back({.x = shownValue(xs.quantity, x.shown()),
                                 .y = shownValue(ys.quantity, y.shown()),
                                 .id = id,
                                 .tip = tipOf(ys, head.layer, head.head) + '\n' + textOf(xs.quantity.name) +
                                        ": " + formatNumber(x.value, xs.quantity.decimals),
                                 .label = QString("%1.%2").arg(head.layer).arg(head.head),
                                 .fill = doubtful(x) || doubtful(y) ? Fill::Hollow : Fill::Solid});
        csv += csvLine({head.layer, head.head, x.value, y.value, std::string(keyOf(y.role))});
    }
    std::erase_if(panel.series, [](const Series& series) { return series.points.empty(); });
    panel.series[0].inLegend = panel.series.size() > 1;
    return xyFigure({.info = {.name = "head-scatter",
                              .title = textOf(profile.title()),
                              .subtitle = textOf(ys.quantity.name) + " against " + textOf(xs.quantity.name) +
                                          ", for each head",
                              .caption = QString(xs.quantity.curve || ys.quantity.curve
                                                     ? "Hollow: a power law does not describe the head. "
                                                     : "") +
                                         originOf(profile),
                              .csv = [csv] { return csv; }},
                     .x = axisOf(xs.quantity),
                     .panels = {panel}});
}

FigurePtr differenceFigure(const Compared& first, const Compared& second, Measure measure)
{
    checkSameSinks(first.profile, second.profile);
    const std::vector<Compared> both{first, second};
    const QStringList names = distinctTitles(both);
    const std::optional<CurveKind> curve = quantityOf(measure).curve;
    return fieldFigure(difference(fieldOf(first.analysis, measure), fieldOf(second.analysis, measure)),
                       QString("(%1) − (%2)").arg(names[0], names[1]),
                       (curve ? protocolOf(*curve, first.profile) + u' ' : QString()) +
                           originOf(both, curve.value_or(CurveKind::Pairs)));
}

FigurePtr depthFigure(const Field& field, const QString& title, const QString& origin)
{
    const double weight = std::clamp(9 / std::sqrt(double(field.cells.size())), 0.3, 0.8);
    Series heads{.name = "head", .look = {Ink::Blue, Marker::Circle, Line::None, weight, 0.6}};
    Series poor{
        .name = "poor fit", .look = {Ink::Muted, Marker::Circle, Line::None, weight, 0.7}, .inLegend = false};
    Series near{.name = "stays near, drawn at 3",
                .look = {Ink::Muted, Marker::Triangle, Line::None, weight, 0.7}};
    for (int layer = 0; layer < field.layersDone; ++layer) {
        for (int head = 0; head < field.headsIn(layer); ++head) {
            const FieldCell& cell = field.at(layer, head);
            (cell.staysNear ? near
             : cell.poor()  ? poor
                            : heads)
                .points.push_back({.x = layer + 0.56 * ((head + 0.5) / field.heads - 0.5),
                                   .y = shownValue(field.quantity, cell.shown()),
                                   .id = layer * field.heads + head,
                                   .tip = tipOf(field, layer, head),
                                   .label = QString("head %1.%2").arg(layer).arg(head),
                                   .fill = cell.poor() && !cell.staysNear ? Fill::Hollow : Fill::Solid});
        }
    }
    near.inLegend = !near.points.empty();
    heads.labels = poor.labels = near.labels = Series::Labels::WhenSelected;
    XyPlot plot{.info = infoOf(std::make_shared<const Field>(field), "depth", title,
                               depthNotes(field.quantity) + origin),
                .x = layerAxis(field.layers),
                .panels = {depthPanel(field.quantity)}};
    if (!poor.points.empty())
        plot.legend.push_back({poor.name, poor.look, Fill::Hollow});
    if (field.quantity.centre == 1 && poor.points.size() >= 20) {
        std::vector<double> gammas(poor.points.size());
        std::ranges::transform(poor.points, gammas.begin(), &PlotPoint::y);
        plot.panels[0].y.include = {quantile(gammas, 0.02), quantile(gammas, 0.95)};
        poor.setsRange = false;
        plot.info.caption += " The most extreme poor fits may lie off the plot.";
    }
    const Look line{Ink::Red, Marker::Diamond, Line::Solid, field.layers > 40 ? 0.75 : 1};
    plot.panels[0].series = {std::move(poor), std::move(near), std::move(heads),
                             medianOf(field, "median and quartiles", line, false)};
    plot.info.subtitle = subtitleOf(field, " by layer");
    plot.info.aspect = 0.62;
    return xyFigure(std::move(plot));
}

FigurePtr depthFigure(const Profile& profile, const Analysis& analysis, Measure measure, const Field* roles)
{
    return depthFigure(fieldWithRoles(analysis, measure, roles), textOf(profile.title()),
                       protocolAndOrigin(profile, measure));
}

FigurePtr layerChart(const Field& field, const QString& title)
{
    const Look line{Ink::Blue, Marker::Circle, Line::Solid, field.layers > 40 ? 0.6 : 0.85};
    XyPlot plot{.info =
                    infoOf(std::make_shared<const Field>(field), "depth", title, depthNotes(field.quantity)),
                .x = layerAxis(field.layers),
                .panels = {depthPanel(field.quantity)}};
    plot.panels[0].y.include = {0, 2}; // or it would jump with every layer
    plot.panels[0].series = {medianOf(field, "median and quartiles", line, false)};
    plot.info.subtitle = subtitleOf(field, " by layer");
    plot.info.aspect = 0.62;
    return chartFigure(std::move(plot));
}

FigurePtr depthFigure(const std::vector<Compared>& results, Measure measure)
{
    if (results.empty())
        return nullptr;
    const Quantity& quantity = quantityOf(measure);
    const int layers = results[0].analysis.layers;
    const bool relative = std::ranges::any_of(
        results, [&](const Compared& result) { return result.analysis.layers != layers; });
    XyPlot plot{
        .x = relative ? Axis{.title = "Depth, from the first layer to the last", .style = TickStyle::Percent}
                      : layerAxis(layers),
        .panels = {depthPanel(quantity)}};
    const QStringList names = distinctTitles(results);
    const bool crowded = results.size() > mostDetailedCurves;
    std::string csv = csvLine({"profile", "layer", "heads", "lower_quartile", "median", "upper_quartile"});
    for (int index = 0; index < std::ssize(results); ++index) {
        const Field field = fieldOf(results[index].analysis, measure);
        Look look = seriesLook(index, Line::Solid);
        look.weight = crowded ? 0.5 : 0.85;
        look.marker = crowded ? Marker::None : look.marker;
        const QString range = field.range ? " (d " + rangeText(*field.range) + ")" : QString();
        Series& series =
            plot.panels[0].series.emplace_back(medianOf(field, names[index] + range, look, relative));
        for (PlotPoint& point : crowded ? std::span(series.points) : std::span<PlotPoint>())
            point.low = point.high = noValue;
        series.band = !crowded;
        int layer = 0;
        for (const Quartiles& heads : depthOf(field))
            csv += csvLine(
                {names[index].toStdString(), layer++, heads.count, heads.lower, heads.median, heads.upper});
    }
    plot.info = {.name = "depth",
                 .title = textOf(quantity.name) + " by layer",
                 .subtitle = QString("Median %1of each layer's heads").arg(crowded ? "" : "and quartiles "),
                 .caption = textOf(quantity.meaning) + u' ' + depthNotes(quantity) +
                            originOf(results, quantity.curve.value_or(CurveKind::Pairs)),
                 .aspect = 0.62,
                 .csv = [csv] { return csv; }};
    return xyFigure(std::move(plot));
}

} // namespace ga::ui
