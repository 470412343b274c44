#include "ui/figures/reach/reach_figures.h"

#include "core/base/format.h"
#include "core/experiments/reach/report.h"
#include "core/io/csv.h"
#include "ui/figures/experiment_figures.h"
#include "ui/figures/phrases.h"
#include "ui/plots/xy/xy_plot.h"

#include <QLocale>

#include <algorithm>

namespace ga::ui {
namespace {

Axis shareAxis(const QString& title)
{
    return {.title = title, .style = TickStyle::Percent, .low = -0.03, .high = 1.03};
}

/// An axis of named places at 0, 1, 2 and so on.
Axis placesAxis(const QString& title, const QStringList& names)
{
    Axis axis{.title = title, .low = -0.5, .high = static_cast<double>(names.size()) - 0.5};
    for (const QString& name : names)
        axis.ticks.push_back({static_cast<double>(axis.ticks.size()), name});
    return axis;
}

Rule chanceRule(const ReachResult& result)
{
    return {Qt::Horizontal, result.chance(), {}, Ink::Muted, Line::Dotted};
}

const LegendEntry chanceEntry{"chance", {Ink::Muted, Marker::None, Line::Dotted, 0.6}};

Look lookOf(const Coverage& coverage, int index)
{
    if (coverage.window > 0)
        return seriesLook(index, Line::Solid);
    return coverage.decay < 1 ? seriesLook(index, Line::Dashed) : Look{Ink::Text, Marker::Star, Line::Solid};
}

PlotPoint hitPoint(double x, const AnswerShares& shares, const QString& heading)
{
    const Interval interval = shares.hitInterval();
    return {.x = x,
            .y = shares.hit,
            .low = interval.low,
            .high = interval.high,
            .tip = heading + textOf(formatted("\nhit {} ({} to {}) of {} streams\nwrong {}, empty {}",
                                              percentText(shares.hit), percentText(interval.low),
                                              percentText(interval.high), shares.streams,
                                              percentText(shares.wrong), percentText(shares.empty)))};
}

std::string answersCsv(const ReachResult& result)
{
    std::string csv = csvLine({"reader", "choice", "distance_low", "distance_high", "streams", "hit",
                               "hit_low", "hit_high", "wrong", "empty"});
    for (const ReaderResult& reader : result.readers) {
        const auto add = [&](const char* choice, const AnswerShares& shares, Range distances) {
            csv += csvLine({nameOf(reader.coverage), choice, distances.low, distances.high, shares.streams,
                            shares.hit, shares.hitInterval().low, shares.hitInterval().high, shares.wrong,
                            shares.empty});
        };
        const Range all{result.buckets.front().low, result.buckets.back().high};
        add("greedy", reader.greedy, all);
        add("random_ties", reader.randomTies, all);
        add("sampled", reader.sampled, all);
        if (reader.truncated)
            add("truncated", *reader.truncated, all);
        for (std::size_t bucket = 0; bucket < result.buckets.size(); ++bucket)
            add("greedy_bucket", reader.buckets[bucket], result.buckets[bucket]);
    }
    return csv;
}

FigureInfo infoOf(const ReachResult& result, const QString& name, const QString& subtitle)
{
    const QString method =
        result.provenance.hasModel()
            ? QString("Each reader restricts the model's attention, with the sink %1, and its answer is the "
                      "likeliest of %2 topic words. ")
                  .arg(result.full().coverage.keepSink ? "kept" : "dropped")
                  .arg(result.topics.size())
            : "The reader weighs words by fixed scores (topic 1, status word 0.25, others 0.02) times their "
              "coverage. Under full attention topic and distractor tie, and the earliest wins. ";
    return {.name = name,
            .title = textOf(subjectOf(result.provenance)),
            .subtitle = subtitle,
            .caption = method +
                       QString("%1 streams have a distractor. Whiskers are 95% Wilson intervals. ")
                           .arg(result.distracted) +
                       textOf(captionOf(result.provenance)),
            .csv = [result] { return answersCsv(result); }};
}

} // namespace

FigurePtr reachFigure(const ReachResult& result)
{
    // The ticks are the buckets' edges.
    const auto buckets = static_cast<int>(result.buckets.size());
    Axis distance{
        .title = QString("Distance to the topic, %1").arg(result.provenance.hasModel() ? "tokens" : "words"),
        .low = -0.5,
        .high = buckets - 0.4};
    for (int bucket = 0; bucket < buckets; ++bucket)
        distance.ticks.push_back({bucket - 0.5, QString::number(result.buckets[bucket].low)});
    distance.ticks.push_back({buckets - 0.5, QString::number(result.buckets.back().high + 1LL)});

    Panel panel{.y = shareAxis("Topic found"), .rules = {chanceRule(result)}};
    const auto readers = static_cast<int>(result.readers.size());
    for (int index = 0; index < readers; ++index) {
        const ReaderResult& reader = result.readers[index];
        Series series{textOf(nameOf(reader.coverage)), lookOf(reader.coverage, index)};
        series.look.weight = 0.85;
        // Readers often agree exactly, so each stands a little apart.
        const double offset = 0.6 * ((index + 0.5) / readers - 0.5);
        for (int bucket = 0; bucket < buckets; ++bucket)
            series.points.push_back(
                hitPoint(bucket + offset, reader.buckets[bucket],
                         series.name + ", distance " + rangeText(result.buckets[bucket])));
        panel.series.push_back(std::move(series));
    }
    const FigureInfo info = infoOf(result, "reach", "How often each reader finds the topic, by its distance");
    return xyFigure({.info = info, .x = distance, .panels = {panel}, .legend = {chanceEntry}});
}

FigurePtr reachAnswersFigure(const ReachResult& result)
{
    constexpr double width = 0.42;
    constexpr double shift = 0.16;
    const bool model = result.provenance.hasModel();
    Series hit{.name = "hit", .look = {Ink::Blue}, .barWidth = width};
    Series wrong{.name = "wrong", .look = {Ink::Orange}, .barWidth = width};
    Series empty{.name = "empty", .look = {.ink = Ink::Muted, .opacity = 0.3}, .barWidth = width};
    Series sampled{"sampled hit", {Ink::Green, Marker::Diamond}};
    Series other{model ? "prompt cut" : "random ties", {Ink::Text, Marker::Triangle}};
    QStringList names;
    for (const ReaderResult& reader : result.readers) {
        const auto x = static_cast<double>(names.size());
        const QString name = textOf(nameOf(reader.coverage));
        names << (reader.coverage.decay < 1 ? "× " : "") + name.section(' ', -1);
        const AnswerShares& greedy = reader.greedy;
        const QString tip = hitPoint(x, greedy, name).tip;
        hit.points.push_back({.x = x - shift, .y = greedy.hit, .tip = tip});
        wrong.points.push_back(
            {.x = x - shift, .y = greedy.hit + greedy.wrong, .low = greedy.hit, .tip = tip});
        empty.points.push_back({.x = x - shift, .y = 1, .low = greedy.hit + greedy.wrong, .tip = tip});
        sampled.points.push_back(hitPoint(x + shift, reader.sampled, name + ", sampled"));
        if (reader.truncated || reader.randomTies.hit != greedy.hit)
            other.points.push_back(hitPoint(x + 2 * shift, reader.truncated.value_or(reader.randomTies),
                                            name + ", " + other.name));
    }
    FigureInfo info = infoOf(result, "reach-answers", "What each reader answers");
    info.caption.prepend("Bars are greedy choices. A wrong answer is the distractor, and an empty one is "
                         "nothing that the stream mentions. ");
    return xyFigure({.info = info,
                     .x = placesAxis("Reader: its window, or its decay per token", names),
                     .panels = {{.y = shareAxis("Share of streams"),
                                 .series = {hit, wrong, empty, sampled, other},
                                 .rules = {chanceRule(result)}}},
                     .legend = {chanceEntry}});
}

FigurePtr windowsCostFigure(const std::vector<int>& windows)
{
    constexpr int marked = 1024;
    const int longest = std::max(16 * marked, windows.empty() ? 0 : 16 * std::ranges::max(windows));
    std::vector<Coverage> coverages;
    coverages.reserve(windows.size() + 1);
    for (const int window : windows)
        coverages.push_back({window});
    coverages.emplace_back();

    Panel panel{.y = {.title = "Comparisons", .log = true, .style = TickStyle::Powers},
                .rules = {{Qt::Vertical, marked, QString("n = %1").arg(marked), Ink::Muted, Line::Dotted}}};
    for (int index = 0; index < std::ssize(coverages); ++index) {
        const Coverage& coverage = coverages[index];
        Series series{textOf(nameOf(coverage)), lookOf(coverage, index)};
        series.look.weight = 0.7;
        series.labels = Series::Labels::Always;
        for (int length = 16; length <= longest; length *= 2) {
            const qlonglong count = comparisonCount(length, coverage);
            const QString text = QLocale(QLocale::English).toString(count);
            series.points.push_back(
                {.x = 1.0 * length,
                 .y = static_cast<double>(count),
                 .tip = QString("%1\n%2 comparisons in %3 tokens").arg(series.name, text).arg(length),
                 .label = length == marked && index + 2 >= std::ssize(coverages) ? text : QString()});
        }
        panel.series.push_back(std::move(series));
    }
    return xyFigure(
        {.info = {.name = "reach-cost",
                  .title = "What coverage costs",
                  .subtitle = "Query–key comparisons of one causal head",
                  .caption = "Full attention makes n(n + 1)/2 comparisons, and so does a decay. A "
                             "window of W makes W(W + 1)/2 + (n − W)W, and keeping the sink adds "
                             "n − W. Counted by Gamma Atlas."},
         .x = {.title = "Length n, tokens", .log = true},
         .panels = {panel}});
}

FigurePtr reachCostFigure(const ReachResult& result)
{
    std::vector<int> windows;
    for (const ReaderResult& reader : result.readers) {
        if (reader.coverage.window > 0)
            windows.push_back(reader.coverage.window);
    }
    return windowsCostFigure(windows);
}

namespace {

const ExperimentFigures<ReachResult> reachFigures{
    {"reach", "A saved reach: each reader's hit rate by distance", "By distance", reachFigure},
    {"reach-answers", "A saved reach: hits, wrong and empty answers by reader", "Answers",
     reachAnswersFigure},
    {"reach-cost", "Comparisons by length, for the usual windows or a saved reach's", "Cost", reachCostFigure,
     [] { return windowsCostFigure(ReachRequest().windows); }}};

} // namespace
} // namespace ga::ui
