#include "core/base/format.h"
#include "core/experiments/sweep/report.h"

namespace ga {

using namespace cells;

namespace {

std::string gammaChange(const SweepPoint& low, const SweepPoint& high)
{
    const Fit& from = low.pairs.fit;
    const Fit& to = high.pairs.fit;
    if (!from.valid() || !to.valid())
        return "The input is too short for a γ.";
    const std::string text = formatted(
        "From θ × {} to θ × {}, γ goes from {:.3f} ({}) to {:.3f} ({}), a change of {:+.3f}.", low.scale,
        high.scale, from.gamma, gradeName(low.pairs), to.gamma, gradeName(high.pairs), to.gamma - from.gamma);
    const double atlas =
        low.anchored && high.anchored ? high.anchored->fit.gamma - low.anchored->fit.gamma : noValue;
    return formatted("{} {}γ_Padé at T = {} changes by {:+.3f}.", text,
                     std::isfinite(atlas) ? formatted("The atlas γ changes by {:+.3f}, and ", atlas) : "",
                     low.padeLength, high.gammaPade - low.gammaPade);
}

ResultCell graded(const Decay& decay)
{
    const Fit& fit = decay.fit;
    return fit.valid() ? ResultCell{formatted("{:.3f} {}", fit.gamma, gradeName(decay)), fit.gamma}
                       : ResultCell();
}

} // namespace

std::string answerSweep(const SweepResult& result)
{
    constexpr double noticeable = 0.02;
    std::vector<const SweepPoint*> whole;
    for (const SweepPoint& point : result.points) {
        if (!result.broken(point) && point.pairs.fit.valid())
            whole.push_back(&point);
    }
    if (whole.size() < 2)
        return "Fewer than two of these scales give the γ of a working model, so they show no trend.";
    const double change = whole.back()->pairs.fit.gamma - whole.front()->pairs.fit.gamma;
    const std::string step =
        formatted("Raising θ from × {} to × {}", whole.front()->scale, whole.back()->scale);
    const std::string name = shortName(result.provenance.model.name);
    if (std::abs(change) < noticeable)
        return formatted("{} hardly moves the γ of {}.", step, name);
    return formatted("{} {} the γ of {} by {:.2f}, so it {}. γ_Padé predicts {}.", step,
                     change < 0 ? "lowers" : "raises", name, std::abs(change),
                     change < 0 ? "looks farther" : "stays nearer",
                     change < 0 ? "the opposite" : "a rise too");
}

std::string explainSweep(const SweepResult& result)
{
    const std::vector<SweepPoint>& points = result.points;
    const std::string warning =
        result.baselineBroken()
            ? formatted("The sequences run past the training length, which breaks the model even at θ × {}: "
                        "its loss "
                        "is {:.2f} nats, against {:.2f} within that length. ",
                        result.baseline().scale, result.baseline().loss, result.baseline().trainedLoss)
            : "";
    if (points.size() == 1)
        return warning + "Give several scales to see whether θ moves γ.";
    std::string broken;
    std::vector<const SweepPoint*> whole;
    for (const SweepPoint& point : points) {
        if (result.broken(point))
            broken += formatted("{}× {}", broken.empty() ? "" : ", ", point.scale);
        else
            whole.push_back(&point);
    }
    const std::string text = warning + gammaChange(points.front(), points.back());
    const std::string limit =
        formatted("{:g}% above that at θ × {}{}", 100 * SweepResult::brokenExcess, result.baseline().scale,
                  warning.empty() ? "" : " within the training length");
    if (broken.empty())
        return formatted("{} Perplexity is nowhere more than {}, so no rescale breaks the model.", text,
                         limit);
    return formatted(
        "{} But at θ {} perplexity is more than {}: there γ describes a broken model.{}", text, broken, limit,
        whole.size() > 1 ? " The other scales still work. " + gammaChange(*whole.front(), *whole.back())
                         : "");
}

std::vector<ResultTable> tabulateSweep(const SweepResult& result)
{
    ResultTable table{"Scales",
                      {"Scale", "θ", "γ", "Interval", "Atlas γ", "γ_Padé", "Sink", "Loss", "Perplexity"}};
    for (const SweepPoint& point : result.points) {
        ResultCell perplexity = change(result.excess(point));
        perplexity.text += result.broken(point) ? " broken" : "";
        table.rows.push_back({{formatted("× {}", point.scale), point.scale},
                              {formatted("{:.8g}", point.theta), point.theta},
                              graded(point.pairs),
                              ends(point.pairs.ci, 1, 2),
                              point.anchored ? graded(*point.anchored) : ResultCell(),
                              fixed(point.gammaPade),
                              fixed(point.sinkMass),
                              fixed(point.loss),
                              perplexity});
    }
    return {table};
}

} // namespace ga
