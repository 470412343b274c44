#include "ui/figures/atlas/atlas_marks.h"

#include "core/atlas/published.h"
#include "core/atlas/summary.h"
#include "core/atlas/table.h"
#include "ui/figures/phrases.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace ga::ui {
namespace {

/// More of the user's models than this are labelled only where there is room.
constexpr int mostAlwaysLabelled = 8;

bool isMine(const Measurement& measurement)
{
    return measurement.source == Source::Mine;
}

QString tipOf(const Measurement& measurement)
{
    QStringList lines{textOf(measurement.name),
                      gammaText(measurement.gamma, measurement.r2, measurement.graded)};
    if (measurement.firstSinkOnly)
        lines << textOf(firstSinkLabel);
    if (const auto [ends, over] = measurement.interval(); ends.valid())
        lines << "95% over " + textOf(over) + ": " + intervalText(ends);
    lines << QString("%1, %2, %3")
                 .arg(textOf(nameOf(measurement.corpus)), textOf(nameOf(measurement.phase())),
                      sourceText(measurement.source));
    if (measurement.range)
        lines << "d = " + rangeText(*measurement.range) +
                     (measurement.shortRange() ? ", shorter than the atlas's " + rangeText(atlasRange) : "");
    if (std::isfinite(measurement.model.theta))
        lines << "θ = " + QString::number(measurement.model.theta, 'g', 10);
    if (measurement.source != Source::Published && measurement.corpus == Corpus::Text)
        lines << "Its text is not that of the published points.";
    if (!measurement.caveat.empty())
        lines << "Its input repeats itself.";
    return lines.join(u'\n');
}

/// A lane for each of these points, which are in order of γ.
std::vector<int> lanesFor(Measurements measurements, std::span<const PlotPoint> group)
{
    // A stride near the golden section puts neighbours in γ far apart.
    const int count = static_cast<int>(group.size());
    int stride = std::max(1, static_cast<int>(std::lround(0.382 * count)));
    while (std::gcd(stride, count) != 1)
        ++stride;
    std::vector<int> lanes(group.size());
    for (int rank = 1; rank < count; ++rank)
        lanes[rank] = (lanes[rank - 1] + stride) % count;
    // A few of the user's own take the middle. Many, fanned out in order of γ, would draw a V.
    constexpr int mostInTheMiddle = 4;
    if (std::ranges::count_if(group, [&](const PlotPoint& point) { return isMine(measurements[point.id]); }) >
        mostInTheMiddle)
        return lanes;
    int taken = 0;
    for (int rank = 0; rank < count; ++rank) {
        if (!isMine(measurements[group[rank].id]))
            continue;
        const int central = count / 2 + (taken % 2 == 0 ? taken / 2 : -(taken + 1) / 2);
        std::swap(lanes[rank], *std::ranges::find(lanes, central));
        ++taken;
    }
    return lanes;
}

} // namespace

QString sourceText(Source source)
{
    return source == Source::Mine ? "yours" : textOf(nameOf(source));
}

Look lookOf(const Measurement& measurement)
{
    const bool text = measurement.corpus == Corpus::Text;
    if (measurement.corpus == Corpus::TokenIds)
        return {Ink::Mine, Marker::Pentagon, Line::None, 1.25};
    if (isMine(measurement))
        return {Ink::Mine, text ? Marker::Star : Marker::Diamond, Line::None, text ? 1.4 : 1.25};
    if (measurement.source == Source::Measured)
        return {Ink::Green, text ? Marker::Star : Marker::Diamond, Line::None, text ? 1.2 : 1.05};
    if (measurement.shortRange())
        return {text ? Ink::Blue : Ink::Orange, text ? Marker::Triangle : Marker::Wedge};
    return {text ? Ink::Blue : Ink::Orange, text ? Marker::Circle : Marker::Square, Line::None,
            text ? 1 : 0.95};
}

PlotPoint pointOf(Measurements measurements, int index)
{
    const Measurement& measurement = measurements[index];
    QString label = textOf(measurement.name);
    if (isMine(measurement) && measurement.range)
        label += QString(" (d %1%2)")
                     .arg(rangeText(*measurement.range), measurement.shortRange() ? ", short" : "");
    if (!measurement.caveat.empty())
        label += ", repetitive input";
    return {.y = measurement.gamma,
            .low = measurement.interval().ends.low,
            .high = measurement.interval().ends.high,
            .id = index,
            .tip = tipOf(measurement),
            .label = label,
            .fill = fillOf(measurement.grade())};
}

std::vector<Series> seriesOf(Measurements measurements, const std::vector<PlotPoint>& points)
{
    const bool few = std::ranges::count_if(measurements, isMine) <= mostAlwaysLabelled;
    std::map<std::pair<Ink, Marker>, Series> byLook;
    for (const PlotPoint& point : points) {
        const Look look = lookOf(measurements[point.id]);
        Series& series = byLook[{look.ink, look.marker}];
        series.look = look;
        series.labels = look.ink == Ink::Mine && few ? Series::Labels::Always : Series::Labels::WhereClear;
        series.points.push_back(point);
    }
    std::vector<Series> result;
    result.reserve(byLook.size());
    for (auto& [look, series] : byLook)
        result.push_back(std::move(series));
    return result;
}

std::vector<LegendEntry> atlasLegend(Measurements measurements)
{
    std::vector<LegendEntry> entries;
    const auto add = [&](const LegendEntry& entry, const auto& applies) {
        if (std::ranges::any_of(measurements, applies))
            entries.push_back(entry);
    };
    for (const Source source : {Source::Published, Source::Measured, Source::Mine})
        for (const Corpus corpus : {Corpus::Text, Corpus::Random, Corpus::TokenIds})
            add({(source == Source::Published ? QString() : sourceText(source) + ", ") +
                     textOf(nameOf(corpus)),
                 lookOf({.corpus = corpus, .source = source})},
                [&](const Measurement& one) { return one.source == source && one.corpus == corpus; });
    add({"short range", {Ink::Muted, Marker::Triangle}},
        [](const Measurement& one) { return one.source == Source::Published && one.shortRange(); });
    for (const Grade grade : {Grade::Coarse, Grade::Poor})
        add({textOf(nameOf(grade)) + " fit", {Ink::Muted, Marker::Circle}, fillOf(grade)},
            [&](const Measurement& one) { return fillOf(one.grade()) == fillOf(grade); });
    return entries;
}

std::vector<Bracket> spreadSideways(Measurements measurements, std::vector<PlotPoint>& points, Spread spread)
{
    const auto placeOf = [&](const PlotPoint& point) {
        return std::pair(point.strip, point.strip >= 0 ? 0 : spread.log ? std::log10(point.x) : point.x);
    };
    const auto valueAt = [&](double place) { return spread.log ? std::pow(10.0, place) : place; };
    std::ranges::stable_sort(points, {}, placeOf);
    std::vector<Bracket> brackets;
    for (auto first = points.begin(); first != points.end();) {
        const auto [strip, start] = placeOf(*first);
        const auto end = std::ranges::upper_bound(first, points.end(),
                                                  std::pair(strip, start + 4 * spread.pitch), {}, placeOf);
        const std::span group(first, end);
        const auto count = static_cast<double>(group.size());
        const double middle = placeOf(group[group.size() / 2]).second;
        const double step =
            strip >= 0 ? std::min(0.45, 1.5 / count) : std::min(spread.pitch, spread.width / count);
        const double half = step * (count - 1) / 2;
        std::ranges::stable_sort(group, {}, &PlotPoint::y);
        const std::vector<int> lanes = lanesFor(measurements, group);
        for (size_t rank = 0; rank < group.size(); ++rank) {
            const double place = middle - half + lanes[rank] * step;
            group[rank].x = strip >= 0 ? place : valueAt(place);
        }
        if (strip < 0 && group.size() > 3)
            brackets.push_back({valueAt(middle - half), valueAt(middle + half), valueAt(middle)});
        first = end;
    }
    return brackets;
}

void addPhases(Panel& panel, Qt::Orientation orientation)
{
    panel.zones.push_back({orientation, -HUGE_VAL, 1, "Phase A: looks far", Ink::PhaseA,
                           "Phase A\nγ < 1: attention has a heavy tail, and much of it goes far back."});
    panel.zones.push_back({orientation, 1, HUGE_VAL, "Phase B: stays near", Ink::PhaseB,
                           "Phase B\nγ > 1: attention concentrates on nearby tokens."});
    panel.rules.push_back({orientation, 1, "γ = 1"});
}

Rule baselineRule(Qt::Orientation orientation)
{
    return {orientation, uniformAtlasGamma(), "uniform baseline", Ink::Green, Line::Dotted};
}

QString creditOf(Measurements measurements)
{
    QStringList sentences;
    if (std::ranges::any_of(measurements, isMine))
        sentences << "Yours: from Gamma Atlas.";
    if (std::ranges::count(measurements, Source::Measured, &Measurement::source) > 0)
        sentences
            << "Measured: with Gamma Atlas, under its open protocol, within each model's training length.";
    if (mixesTexts(measurements))
        sentences << textOf(textsDiffer);
    if (std::ranges::count(measurements, Source::Published, &Measurement::source) > 0)
        sentences << textOf(atlasCredit) + u'.';
    return sentences.join(u' ');
}

FigureInfo atlasInfo(Measurements measurements, const QString& name, const QString& title,
                     const QString& notes)
{
    const auto rows =
        std::make_shared<const std::vector<Measurement>>(measurements.begin(), measurements.end());
    const auto table = [&](TableFormat format) {
        return [rows, format] { return atlasTable(*rows, format); };
    };
    const auto unstated =
        std::ranges::count_if(measurements, [](const Measurement& one) { return !one.range; });
    const QString protocol =
        QString("Atlas γ, fitted on d = %1 unless marked as short%2.")
            .arg(rangeText(atlasRange),
                 unstated > 0 ? QString(" (no range is stated for %1)").arg(unstated) : QString());
    return {.name = name,
            .title = title,
            .subtitle = textOf(headlineSentence(measurements)),
            .caption = protocol + u' ' + notes + u' ' + creditOf(measurements),
            .csv = table(TableFormat::Csv),
            .latex = table(TableFormat::Latex),
            .markdown = table(TableFormat::Markdown)};
}

} // namespace ga::ui
