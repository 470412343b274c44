#include "ui/plots/atlas_marks.h"

#include "core/atlas/published.h"
#include "core/atlas/summary.h"
#include "core/atlas/table.h"
#include "ui/plots/phrases.h"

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

QString corpusText(Corpus corpus)
{
    return corpus == Corpus::Text ? "text" : "random tokens";
}

QString tipOf(const Measurement& measurement)
{
    QStringList lines{textOf(measurement.name), gammaText(measurement.gamma, measurement.r2)};
    if (measurement.ciFit.valid())
        lines << "95% over fitted points: " + intervalText(measurement.ciFit);
    lines << QString("%1, %2, %3")
                 .arg(corpusText(measurement.corpus), textOf(nameOf(measurement.phase())),
                      isMine(measurement) ? "yours" : "published");
    if (measurement.range)
        lines << "d = " + rangeText(*measurement.range) +
                     (measurement.shortRange() ? ", shorter than the atlas's " + rangeText(atlasRange) : "");
    if (std::isfinite(measurement.model.theta))
        lines << "θ = " + QString::number(measurement.model.theta, 'g', 10);
    return lines.join(u'\n');
}

} // namespace

Look lookOf(const Measurement& measurement)
{
    const bool text = measurement.corpus == Corpus::Text;
    if (isMine(measurement))
        return {Ink::Mine, text ? Marker::Star : Marker::Diamond, Line::None, text ? 1.4 : 1.25};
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
    return {.y = measurement.gamma,
            .low = measurement.ciFit.low,
            .high = measurement.ciFit.high,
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
    for (const Source source : {Source::Published, Source::Mine})
        for (const Corpus corpus : {Corpus::Text, Corpus::Random})
            add({(source == Source::Mine ? "yours, " : "") + corpusText(corpus),
                 lookOf({.corpus = corpus, .source = source})},
                [&](const Measurement& one) { return one.source == source && one.corpus == corpus; });
    add({"short range", {Ink::Muted, Marker::Triangle}},
        [](const Measurement& one) { return !isMine(one) && one.shortRange(); });
    for (const Grade grade : {Grade::Coarse, Grade::Poor})
        add({textOf(nameOf(grade)) + " fit", {Ink::Muted, Marker::Circle}, fillOf(grade)},
            [&](const Measurement& one) { return fillOf(one.grade()) == fillOf(grade); });
    return entries;
}

void spreadSideways(std::vector<PlotPoint>& points, double pitch, double width, bool log)
{
    std::map<std::pair<int, long long>, std::vector<PlotPoint*>> groups;
    for (PlotPoint& point : points)
        groups[{point.strip,
                point.strip < 0 ? std::llround((log ? std::log10(point.x) : point.x) / pitch) : 0}]
            .push_back(&point);
    for (auto& [place, group] : groups) {
        std::ranges::stable_sort(group, {}, &PlotPoint::y);
        const int count = static_cast<int>(group.size());
        const bool inStrip = place.first >= 0;
        const double step = inStrip ? std::min(0.45, 1.5 / count) : std::min(pitch, width / count);
        // A stride near the golden section puts neighbours in γ far apart.
        int stride = std::max(1, static_cast<int>(std::lround(0.38 * count)));
        while (std::gcd(stride, count) != 1)
            ++stride;
        for (int rank = 0; rank < count; ++rank) {
            const double offset =
                (static_cast<double>(std::int64_t(rank) * stride % count) - (count - 1) / 2.0) * step;
            double& x = group[rank]->x;
            x = inStrip ? offset : log ? x * std::pow(10.0, offset) : x + offset;
        }
    }
}

void addPhases(Panel& panel, Qt::Orientation orientation)
{
    panel.zones.push_back({orientation, -INFINITY, 1, "Phase A: looks far", Ink::PhaseA,
                           "Phase A\nγ < 1: attention has a heavy tail, and much of it goes far back."});
    panel.zones.push_back({orientation, 1, INFINITY, "Phase B: stays near", Ink::PhaseB,
                           "Phase B\nγ > 1: attention concentrates on nearby tokens."});
    panel.rules.push_back({orientation, 1, "γ = 1"});
}

QString atlasCaption(Measurements measurements, const QString& notes)
{
    QStringList sentences{"Anchored γ, fitted on d = " + rangeText(atlasRange) + " unless marked.", notes};
    if (std::ranges::any_of(measurements, isMine))
        sentences << "Yours: measured with, or imported into, Gamma Atlas.";
    if (!std::ranges::all_of(measurements, isMine))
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
    return {.name = name,
            .title = title,
            .subtitle = measurements.empty() ? "No measurement to show"
                                             : counted(std::ssize(measurements), "measurement") + " of " +
                                                   counted(summarise(measurements).models, "model"),
            .caption = atlasCaption(measurements, notes),
            .csv = table(TableFormat::Csv),
            .latex = table(TableFormat::Latex),
            .markdown = table(TableFormat::Markdown)};
}

} // namespace ga::ui
