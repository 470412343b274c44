#include "core/base/format.h"
#include "core/decay/jackknife.h"
#include "core/experiments/ablate/report.h"

namespace ga {

using namespace cells;

namespace {

std::string effectText(const Effect& effect, double scale, int decimals, std::string_view unit)
{
    return formatted("{:+.{}f} {}", scale * effect.delta, decimals, unit) +
           (effect.ci.valid() ? " (" + ends(effect.ci, scale, decimals).text + ')' : "");
}

/// Whether the named heads do more harm than the drawn ones. `sign` makes a harm positive.
std::string_view verdictOf(std::span<const double> control, std::span<const double> ablated, double sign)
{
    const Effect gap = effectOf(control, ablated);
    if (gap.ci.spans(0))
        return "cannot be told from random heads";
    return sign * gap.delta > 0 ? "matter more than random heads" : "matter less than random heads";
}

} // namespace

std::string answerAblation(const AblationResult& result)
{
    const std::string text =
        formatted("Without {}, recall goes from {} to {}, and the loss from {:.2f} to {:.2f}.",
                  headsText(result.heads, 6), percentText(meanOf(result.whole.recalls)),
                  percentText(meanOf(result.ablated.recalls)), meanOf(result.whole.losses),
                  meanOf(result.ablated.losses));
    if (result.drawn.size() == 1)
        return text + " One sequence gives no interval, so that cannot be told from random heads.";
    return text + formatted(" The named heads {} for loss, and {} for recall.",
                            verdictOf(result.control.losses, result.ablated.losses, 1),
                            verdictOf(result.control.recalls, result.ablated.recalls, -1));
}

std::string explainAblation(const AblationResult& result)
{
    const auto changes = [&](const Scores& scores) {
        return formatted("loss changes by {} and recall by {}", effectText(result.loss(scores), 1, 3, "nats"),
                         effectText(result.recall(scores), 100, 1, "points"));
    };
    return formatted("With the output of {} set to {}, {}. With as many random heads, drawn anew for each of "
                     "{} sequences, {}.",
                     headsText(result.heads), result.method == "zero" ? "zero" : "its mean",
                     changes(result.ablated), result.drawn.size(), changes(result.control));
}

std::vector<ResultTable> tabulateAblation(const AblationResult& result)
{
    ResultTable table{"Effects",
                      {"Without", "Loss", "Change", "Interval", "Recall", "Change, points", "Interval"}};
    for (const auto& [name, scores] : {std::pair("Nothing", &result.whole),
                                       {"The named heads", &result.ablated},
                                       {"Random heads", &result.control}}) {
        const Effect loss = scores == &result.whole ? Effect{noValue} : result.loss(*scores);
        const Effect recall = scores == &result.whole ? Effect{noValue} : result.recall(*scores);
        table.rows.push_back({{name, static_cast<double>(table.rows.size())},
                              fixed(meanOf(scores->losses)),
                              fixed(loss.delta),
                              ends(loss.ci, 1, 3),
                              percent(meanOf(scores->recalls)),
                              fixed(100 * recall.delta, 1),
                              ends(recall.ci, 100, 1)});
    }
    return {table};
}

} // namespace ga
