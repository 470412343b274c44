#include "core/base/format.h"
#include "core/experiments/sweep/report.h"

namespace ga {

using namespace cells;

namespace {

std::string gammaChange(const SweepPoint& low, const SweepPoint& high)
{
    const bool anchored =
        low.anchored && high.anchored && low.anchored->fit.valid() && high.anchored->fit.valid();
    const Fit& from = anchored ? low.anchored->fit : low.pairs.fit;
    const Fit& to = anchored ? high.anchored->fit : high.pairs.fit;
    if (!from.valid() || !to.valid())
        return "The input is too short for a γ.";
    return formatted("From θ × {} to θ × {}, the {} γ goes from {:.3f} ({} fit) to {:.3f} ({} fit), a change "
                     "of {:+.3f}. γ_Padé at T = {} changes by {:+.3f}.",
                     low.scale, high.scale, anchored ? "anchored" : "pairs", from.gamma, nameOf(from.grade()),
                     to.gamma, nameOf(to.grade()), to.gamma - from.gamma, low.padeLength,
                     high.gammaPade - low.gammaPade);
}

ResultCell graded(const Fit& fit)
{
    return fit.valid() ? ResultCell{formatted("{:.3f} {}", fit.gamma, nameOf(fit.grade())), fit.gamma}
                       : ResultCell();
}

} // namespace

std::string explainSweep(const SweepResult& result)
{
    const std::vector<SweepPoint>& points = result.points;
    if (points.size() == 1)
        return "One scale shows no trend. Give several to see whether θ moves γ.";
    std::string broken;
    std::vector<const SweepPoint*> whole;
    for (const SweepPoint& point : points) {
        if (result.broken(point))
            broken += formatted("{}× {}", broken.empty() ? "" : ", ", point.scale);
        else
            whole.push_back(&point);
    }
    const std::string text = gammaChange(points.front(), points.back());
    const std::string limit =
        formatted("{:g}% above that at θ × {}", 100 * SweepResult::brokenExcess, result.baseline().scale);
    if (broken.empty())
        return formatted("{} Perplexity is nowhere more than {}, so the model still works.", text, limit);
    return formatted(
        "{} But at θ {} perplexity is more than {}: there γ describes a broken model.{}", text, broken, limit,
        whole.size() > 1 ? " The other scales still work. " + gammaChange(*whole.front(), *whole.back())
                         : "");
}

std::vector<ResultTable> tabulateSweep(const SweepResult& result)
{
    ResultTable table{
        "Scales",
        {"Scale", "θ", "Anchored γ", "Interval", "γ_Padé", "Pairs γ", "Sink", "Loss", "Perplexity"}};
    for (const SweepPoint& point : result.points) {
        ResultCell perplexity = change(result.excess(point));
        perplexity.text += result.broken(point) ? " broken" : "";
        table.rows.push_back({{formatted("× {}", point.scale), point.scale},
                              {formatted("{:.8g}", point.theta), point.theta},
                              point.anchored ? graded(point.anchored->fit) : ResultCell(),
                              point.anchored ? ends(point.anchored->ci, 1, 2) : ResultCell(),
                              fixed(point.gammaPade),
                              graded(point.pairs.fit),
                              fixed(point.sinkMass),
                              fixed(point.loss),
                              perplexity});
    }
    return {table};
}

} // namespace ga
