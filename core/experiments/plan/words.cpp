#include "core/base/format.h"
#include "core/experiments/plan/formats.h"
#include "core/experiments/plan/report.h"

namespace ga {

using namespace cells;

namespace {

std::string costText(const Checked& checked)
{
    return change(checked.excess).text + (checked.excessCi.valid() && checked.excess < 9
                                              ? " (" + ends(checked.excessCi, 100, 1).text + ')'
                                              : "");
}

std::string savedText(const CachePlan& plan)
{
    const double gigabytes = 1e-9 * static_cast<double>(plan.fullBytes - plan.bytes);
    return gigabytes < 0.001 ? "under 0.001 GB" : formatted("{:.3f} GB", gigabytes);
}

std::string recallSentence(const PlanResult& result)
{
    const CachePlan& plan = result.plan;
    if (std::ssize(plan.forRecall) < plan.neededForRecall)
        return formatted(
            " Recall needs {} key-value heads to keep everything, and this plan holds only {} of them.",
            plan.neededForRecall, plan.forRecall.size());
    return plan.forRecall.empty()
               ? ""
               : formatted(" For the sake of recall, {} of the key-value heads keep everything.",
                           plan.forRecall.size());
}

std::string toleranceSentence(const PlanResult& result)
{
    if (result.tolerance == 0)
        return {};
    if (result.excessWhenChosen && *result.excessWhenChosen <= result.tolerance)
        return formatted(
            " It is the smallest tried that stayed within {:g}% on the text that chose it, at {}{}.",
            100 * result.tolerance, change(*result.excessWhenChosen).text,
            result.planned.excess > result.tolerance
                ? ", but the check is past that. Choose on more sequences, or with a lower tolerance"
                : "");
    if (result.excessWhenChosen || result.planned.excess > result.tolerance)
        return formatted(" No such plan stays within {:g}%.", 100 * result.tolerance);
    return formatted(" It is the smallest tried on that text that stays within {:g}%{}.",
                     100 * result.tolerance,
                     result.planned.excessCi.high <= result.tolerance ? "" : ", which other text may not");
}

} // namespace

std::string judgePlan(const PlanResult& result)
{
    const Checked& planned = result.planned;
    const std::string cost =
        formatted("in {} of the cache, perplexity changes by {}, and recall goes from {} to {}",
                  percentText(planned.share), change(planned.excess).text, percentText(result.full.recall),
                  percentText(planned.recall));
    const Verdict verdict = result.verdict(planned);
    if (verdict == Verdict::Harmful)
        return formatted(
            "Do not serve this plan, which is harmful: {}. Keep more of the cache, or try a smaller "
            "cache type.",
            cost);
    return formatted("This plan is {}: {}.",
                     verdict == Verdict::Safe ? "safe" : "lossy, so try it on your own task first", cost);
}

std::string explainPlan(const PlanResult& result)
{
    const CachePlan& plan = result.plan;
    return formatted("It keeps {} in place of {}, which saves {} for each sequence of {} tokens. The check "
                     "was on text that it "
                     "was not chosen on, where perplexity changes by {}.{} One window of {} for all heads, "
                     "in the same cache, "
                     "gives {} and a recall of {}.{}{} It says nothing of sequences longer than {} tokens.",
                     formatBytes(plan.bytes), formatBytes(plan.fullBytes), savedText(plan), plan.length,
                     costText(result.planned), toleranceSentence(result), result.uniform.window,
                     costText(result.uniform), percentText(result.uniform.recall), recallSentence(result),
                     result.format.empty()
                         ? ""
                         : formatted(" It keeps to what {} can load.", planFormat(result.format).runtime),
                     plan.length);
}

std::vector<ResultTable> tabulatePlan(const PlanResult& result)
{
    ResultTable check{
        "Check", {"Windows", "Cache", "Size", "Perplexity", "Change", "Interval, %", "Recall", "Verdict"}};
    ResultTable recall{"Recall by distance", {"Windows"}};
    for (const int distance : result.distances)
        recall.columns.push_back(std::to_string(distance));
    const auto add = [&](const std::string& name, const Checked& checked) {
        const bool full = &checked == &result.full;
        const ResultCell label{checked.window > 0 && !full ? formatted("{}, {}", name, checked.window) : name,
                               static_cast<double>(check.rows.size())};
        check.rows.push_back({label,
                              percent(checked.share),
                              {formatBytes(checked.bytes), checked.share},
                              fixed(std::exp(checked.loss), 2),
                              full ? ResultCell() : change(checked.excess),
                              full ? ResultCell() : ends(checked.excessCi, 100, 2),
                              percent(checked.recall),
                              {full ? "–" : std::string(nameOf(result.verdict(checked))), checked.excess}});
        std::vector<ResultCell>& row = recall.rows.emplace_back(1, label);
        std::ranges::transform(checked.recallByDistance, std::back_inserter(row), percent);
    };
    add("Full", result.full);
    add("Plan", result.planned);
    add("Uniform", result.uniform);
    if (result.predicted)
        add("D_f", *result.predicted);
    for (const Checked& checked : result.otherPlans)
        add(formatted("Plan at {:.0f}%", 100 * checked.share), checked);
    for (const Checked& checked : result.otherUniforms)
        add("Uniform", checked);
    return {check, recall};
}

} // namespace ga
