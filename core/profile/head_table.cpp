#include "core/profile/head_table.h"

#include "core/base/format.h"
#include "core/io/csv.h"
#include "core/profile/field.h"
#include "core/profile/wording.h"

#include <algorithm>

namespace ga {

PrintedTable printedHeads(const Profile& profile, const Analysis& analysis, std::span<const HeadResult> heads)
{
    const Range range = analysis.pairs.fit.range;
    PrintedTable table{
        formatted("The heads of {} on {}. γ is fitted on distances {} to {}, with its 95% interval "
                  "over sequences. Thin: under 1% of the head's weight lies there. Span: the distance that "
                  "holds 90% of the weight outside the sinks. Measured with Gamma Atlas {}{}.",
                  profile.title(), describeInput(profile.input), range.low, range.high,
                  profile.run.programVersion,
                  profile.firstSinkOnly() ? ", with the first token as the only sink" : ""),
        "lrrrlrr",
        {{"Head", "γ", "Interval", "R²", "Fit", "Sink mass", "Span"}}};
    for (const HeadResult& head : heads)
        table.rows.push_back({formatted("{}.{}", head.layer, head.head), printedNumber(head.pairs.gamma, 3),
                              printedRange(head.ci.low, head.ci.high, 2), printedNumber(head.pairs.r2, 3),
                              formatted("{}{}", nameOf(head.pairs.grade()), head.thinTail() ? ", thin" : ""),
                              printedNumber(head.sinkMass, 2), printedNumber(head.span90, 0)});
    if (applies(analysis, Measure::InductionScore)) {
        table.alignment += 'l';
        table.rows[0].emplace_back("Role");
        for (auto row = table.rows.begin(); const HeadResult& head : heads)
            (++row)->emplace_back(roleOf(head) == Role::None ? "–" : keyOf(roleOf(head)));
    }
    table.label = "heads-" + shortName(profile.title());
    return table;
}

std::string headTable(const Profile& profile, const Analysis& analysis, std::span<const HeadResult> heads,
                      TableFormat format)
{
    if (format != TableFormat::Csv)
        return tableText(printedHeads(profile, analysis, heads), format);
    std::vector<Measure> extras;
    std::ranges::copy_if(allMeasures(), std::back_inserter(extras), [&](Measure measure) {
        return measure > Measure::Entropy && applies(analysis, measure);
    });
    std::vector<CsvCell> titles{
        "layer",     "head",           "gamma",           "ci_low",           "ci_high",     "r2",
        "grade",     "anchored_gamma", "anchored_ci_low", "anchored_ci_high", "anchored_r2", "sink_mass",
        "tail_mass", "mean_distance",  "span90",          "peak_distance",    "entropy"};
    for (const Measure measure : extras)
        titles.emplace_back(quantityOf(measure).key);
    std::string csv = csvLine(titles);
    for (const HeadResult& head : heads) {
        std::vector<CsvCell> cells{head.layer,
                                   head.head,
                                   head.pairs.gamma,
                                   head.ci.low,
                                   head.ci.high,
                                   head.pairs.r2,
                                   std::string(nameOf(head.pairs.grade())),
                                   head.anchored.gamma,
                                   head.anchoredCi.low,
                                   head.anchoredCi.high,
                                   head.anchored.r2,
                                   head.sinkMass,
                                   head.tailMass,
                                   head.meanDistance,
                                   head.span90,
                                   head.peakDistance,
                                   head.entropy};
        for (const Measure measure : extras)
            cells.emplace_back(valueOf(head, measure));
        csv += csvLine(cells);
    }
    return csv;
}

std::vector<HeadResult> farthestHeads(const Analysis& analysis, std::size_t count)
{
    std::vector<HeadResult> heads = analysis.heads;
    std::erase_if(
        heads, [](const HeadResult& head) { return head.pairs.grade() < Grade::Coarse || head.thinTail(); });
    std::ranges::stable_sort(heads, {}, [](const HeadResult& head) { return head.pairs.gamma; });
    heads.resize(std::min(count, heads.size()));
    return heads;
}

} // namespace ga
