#include "ui/pages/start/tour_stops.h"

#include "core/library/measured.h"
#include "ui/figures/words.h"
#include "ui/format.h"

#include <algorithm>

namespace ga::ui {

std::vector<TourStop> tourOf(const Analyzer& analyzer, const Analysis& analysis)
{
    const auto best = [&](const auto& merit) -> const HeadResult& {
        return *std::ranges::max_element(analysis.heads, {}, merit);
    };
    const auto trusted = [](const HeadResult& head) {
        return head.pairs.grade() == Grade::Good && !head.thinTail();
    };
    const HeadResult& local =
        best([&](const HeadResult& head) { return std::pair(trusted(head), head.pairs.gamma); });
    const HeadResult& far =
        best([&](const HeadResult& head) { return std::pair(trusted(head), -head.pairs.gamma); });
    const HeadResult& sink = best([](const HeadResult& head) { return head.sinkMass; });
    const HeadResult& even = best([](const HeadResult& head) { return head.entropy; });
    const double uniform = analyzer.headDecay(even.layer, even.head, CurveKind::Pairs).uniformGamma;

    const auto name = [](const HeadResult& head) { return headText(head.layer, head.head); };
    const auto gamma = [](const HeadResult& head) { return formatNumber(head.pairs.gamma, 2); };
    const AttentionMap map = exampleMap();
    return {
        {"A head reads a sentence",
         QString("At each word, a model looks back at earlier ones. This is one of GPT-2's heads, %1. At the "
                 "orange word it looks at the blue one: what came next the last time. That is how it copies. "
                 "Move the pointer over other words.")
             .arg(headText(map.layer, map.head)),
         analysis.cellOf(*analysis.head(map.layer, map.head))},
        {"A local head",
         QString(
             "Each square is one of GPT-2's %1 heads, and its curve shows how much attention it pays to a "
             "token so far back. That of head %2 drops steeply: γ is %3, and nine tenths of its attention "
             "stay "
             "within %4 tokens.")
             .arg(QString::number(analysis.heads.size()), name(local), gamma(local), wholeText(local.span90)),
         analysis.cellOf(local)},
        {"A far-reaching head",
         QString(
             "The curve of head %1 falls slowly: γ is %2, and it takes %3 tokens to hold nine tenths of its "
             "attention. Blue heads look far, and red ones stay near. A hatched one follows no straight "
             "line, so its γ says little.")
             .arg(name(far), gamma(far), wholeText(far.span90)),
         analysis.cellOf(far)},
        {"The sink",
         QString(
             "A head must put its attention somewhere, even when it finds nothing. Most park it on the first "
             "token, the sink: head %1 puts %2% there. The squares now show that share. Every curve leaves "
             "the sinks out.")
             .arg(name(sink), formatNumber(100 * sink.sinkMass, 0)),
         analysis.cellOf(sink), Measure::SinkMass},
        {"The uniform baseline",
         QString(
             "Even a head that favours nothing has a γ, here %1, as later tokens share their attention among "
             "more. That is the uniform baseline. Head %2, with γ = %3, spreads its attention most evenly. "
             "Only the gap to the baseline was learned.")
             .arg(formatNumber(uniform, 2), name(even), gamma(even)),
         analysis.cellOf(even)},
    };
}

} // namespace ga::ui
