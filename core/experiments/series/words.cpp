#include "core/base/format.h"
#include "core/experiments/series/report.h"
#include "core/io/csv.h"

namespace ga {
namespace {

std::string gammaSentence(const SeriesResult& result)
{
    const SeriesPoint& first = result.points.front();
    const SeriesPoint& last = result.points.back();
    const auto at = [&](const SeriesPoint& point) {
        const Fit& fit = point.pairs.fit;
        return formatted("{} ({}) at {}", printedNumber(fit.gamma, 3),
                         point.pairs.grade() == Grade::None ? std::string(gradeName(point.pairs))
                                                            : formatted("a {} fit", nameOf(fit.grade())),
                         stepText(result, point));
    };
    if (result.points.size() == 1)
        return formatted("γ is {}. One checkpoint shows no trend.", at(first));
    std::string text =
        formatted("Over {} checkpoints γ goes from {} to {}.", result.points.size(), at(first), at(last));
    if (const Shift change = result.changeAt(last, CurveKind::Pairs); change.ci.valid())
        text += formatted(" That is {} ({}){}.", printedChange(change.delta(), 3),
                          printedRange(change.ci.low, change.ci.high, 3),
                          change.ci.spans(0) ? ", which may be chance" : "");
    std::size_t steepest = 1;
    const auto jump = [&](std::size_t index) {
        return result.points[index].pairs.fit.gamma - result.points[index - 1].pairs.fit.gamma;
    };
    for (std::size_t index = 2; index < result.points.size(); ++index)
        steepest = std::abs(jump(index)) > std::abs(jump(steepest)) ? index : steepest;
    if (result.points.size() > 2 && std::abs(jump(steepest)) >= 0.001)
        text += formatted(" It moves most, by {}, from {} to {}.", printedChange(jump(steepest), 3),
                          stepText(result, result.points[steepest - 1]),
                          stepText(result, result.points[steepest]));
    return text;
}

std::string inductionSentence(const SeriesResult& result)
{
    if (!result.hasInduction())
        return " These profiles have no roles, so no induction head can be seen in them.";
    const std::vector<Onset> onsets = result.onsets();
    if (onsets.empty())
        return " No induction head appears.";
    const std::size_t start = onsets[0].point;
    std::vector<HeadId> first;
    for (const Onset& onset : onsets) {
        if (onset.point == start)
            first.push_back(result.heads[onset.head]);
    }
    const std::string when =
        start == 0 ? "are there from the start"
                   : formatted("appear between {} and {}", stepText(result, result.points[start - 1]),
                               stepText(result, result.points[start]));
    const std::size_t later = onsets.size() - first.size();
    return formatted(" Induction heads {}: {}{}.", when, headsText(first, 4),
                     later > 0 ? formatted(", and {} more later", later) : "");
}

PrintedTable printedSteps(const SeriesResult& result)
{
    PrintedTable table{
        formatted("γ through the training of {}. {}", result.name, methodOf(result)),
        "lrrlrrr",
        {{result.stepsKnown ? "Step" : "Checkpoint", "γ", "Interval", "Fit", "Atlas γ", "Interval", "Loss"}},
        "series"};
    const bool paired = result.changeAt(result.points.back(), CurveKind::Pairs).ci.valid();
    if (paired) {
        table.alignment += "rr";
        table.rows[0].insert(table.rows[0].end(), {"Δγ", "Interval"});
    }
    for (const SeriesPoint& point : result.points) {
        const Decay anchored = point.anchored.value_or(Decay());
        table.rows.push_back({result.stepsKnown ? std::to_string(point.step) : point.name,
                              printedNumber(point.pairs.fit.gamma, 3),
                              printedRange(point.pairs.ci.low, point.pairs.ci.high, 2),
                              std::string(gradeName(point.pairs)), printedNumber(anchored.fit.gamma, 3),
                              printedRange(anchored.ci.low, anchored.ci.high, 2),
                              printedNumber(point.loss, 3)});
        if (const Shift change = result.changeAt(point, CurveKind::Pairs); paired)
            table.rows.back().insert(
                table.rows.back().end(),
                {printedChange(change.delta(), 3), printedRange(change.ci.low, change.ci.high, 3)});
    }
    return table;
}

} // namespace

std::string stepText(const SeriesResult& result, const SeriesPoint& point)
{
    return result.stepsKnown ? formatted("step {}", point.step) : point.name;
}

std::string methodOf(const SeriesResult& result)
{
    const Range range = result.points.back().pairs.fit.range;
    return formatted(
        "γ is fitted on distances {} to {}. Intervals are 95% over sequences{}.{}{} "
        "Measured with Gamma Atlas {} on {}; seed {}.",
        range.low, range.high,
        result.changeAt(result.points.back(), CurveKind::Pairs).ci.valid()
            ? "; a band, and that of Δγ, is of the paired change from the first step"
            : ", for each step on its own",
        result.hasInduction() ? formatted(" An induction head gives at least {:g} of its attention to what "
                                          "followed the earlier copy of a random token.",
                                          roleThreshold)
                              : "",
        result.log.training.empty() && result.log.evaluation.empty() ? "" : " The loss is the trainer's own.",
        result.provenance.programVersion, result.provenance.input, result.provenance.seed);
}

std::string answerSeries(const SeriesResult& result)
{
    return gammaSentence(result) + inductionSentence(result);
}

std::vector<ResultTable> tabulateSeries(const SeriesResult& result)
{
    std::vector<ResultTable> tables{sortable("Steps", printedSteps(result))};
    PrintedTable induction{.rows = {{"Head", "First at", "Highest score", "Last score"}}};
    for (const Onset& onset : result.onsets()) {
        const SeriesPoint& first = result.points[onset.point];
        induction.rows.push_back({headsText({&result.heads[onset.head], 1}),
                                  result.stepsKnown ? std::to_string(first.step) : first.name,
                                  printedNumber(onset.peak, 2),
                                  printedNumber(result.points.back().heads[onset.head].induction, 2)});
    }
    if (induction.rows.size() > 1)
        tables.push_back(sortable("Induction heads", induction));
    return tables;
}

std::string seriesTable(const SeriesResult& result, TableFormat format)
{
    if (format != TableFormat::Csv)
        return tableText(printedSteps(result), format);
    std::string csv =
        csvLine({"step", "name", "gamma", "ci_low", "ci_high", "r2", "anchored_gamma", "anchored_ci_low",
                 "anchored_ci_high", "anchored_r2", "loss", "highest_induction"});
    for (const SeriesPoint& point : result.points) {
        const Decay anchored = point.anchored.value_or(Decay());
        csv += csvLine({std::to_string(point.step), point.name, point.pairs.fit.gamma, point.pairs.ci.low,
                        point.pairs.ci.high, point.pairs.fit.r2, anchored.fit.gamma, anchored.ci.low,
                        anchored.ci.high, anchored.fit.r2, point.loss,
                        std::ranges::max(point.heads, {}, &HeadAtStep::induction).induction});
    }
    return csv;
}

} // namespace ga
