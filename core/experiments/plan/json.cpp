#include "core/base/limits.h"
#include "core/experiments/common/stored.h"
#include "core/experiments/plan/formats.h"
#include "core/experiments/plan/report.h"
#include "core/profile/output.h"
#include "core/profile/profile_metadata.h"

namespace ga {

using namespace stored;

namespace {

json::object checkedJson(const Checked& checked)
{
    return {{"cache_share", checked.share},
            {"cache_bytes", checked.bytes},
            {"window", checked.window > 0 ? json::value(checked.window) : nullptr},
            {"loss", checked.loss},
            {"perplexity", std::exp(checked.loss)},
            {"excess", checked.excess},
            {"excess_ci", intervalJson(checked.excessCi)},
            {"recall", checked.recall},
            {"recall_ci", intervalJson(checked.recallCi)},
            {"recall_by_distance", listJson(checked.recallByDistance)}};
}

Checked checkedFrom(const JsonView& view, std::size_t distances)
{
    Checked checked{within(view["cache_share"], 0, 1),
                    exactly<std::uint64_t>(view["cache_bytes"]),
                    view["window"] ? view["window"].integer(1, limits::sequenceLength) : 0,
                    within(view["loss"]),
                    within(view["excess"], -1),
                    intervalFrom(view["excess_ci"]),
                    intervalFrom(view["recall_ci"]),
                    share(view["recall"])};
    for (const JsonView& recall : itemsOf(view["recall_by_distance"], distances, distances))
        checked.recallByDistance.push_back(within(recall, 0, 1.001));
    return checked;
}

json::array checksJson(const std::vector<Checked>& checks)
{
    json::array list;
    for (const Checked& checked : checks)
        list.emplace_back(checkedJson(checked));
    return list;
}

CachePlan planFrom(const JsonView& root)
{
    CachePlan plan{root["length"].integer(1, limits::sequenceLength),
                   root["sink"].integer(0, limits::sequenceLength)};
    for (const JsonView& layer : itemsOf(root["windows"], 1, limits::layers)) {
        std::vector<int>& windows = plan.windows.emplace_back();
        for (const JsonView& window : itemsOf(layer, 0, limits::heads))
            windows.push_back(window.integer(1, plan.length));
    }
    if (std::ranges::all_of(plan.windows, &std::vector<int>::empty))
        root["windows"].reject("has no heads");
    plan.forRecall = headsFrom(root["for_recall"]);
    for (const auto [layer, head] : plan.forRecall) {
        if (layer >= std::ssize(plan.windows) || head >= std::ssize(plan.windows[layer]))
            root["for_recall"].reject("names a head that has no window");
    }
    plan.neededForRecall = root["needed_for_recall"].integer(0);
    return plan;
}

} // namespace

void writePlan(json::object& root, const PlanResult& result)
{
    const CachePlan& plan = result.plan;
    root["verdict"] = nameOf(result.verdict(result.planned));
    root["length"] = plan.length;
    root["sink"] = plan.sink;
    root["by"] = result.byLayer ? "layer" : "head";
    root["export"] = textOrNull(result.format);
    root["tolerance"] = result.tolerance > 0 ? json::value(result.tolerance) : nullptr;
    root["excess_when_chosen"] = result.excessWhenChosen ? json::value(*result.excessWhenChosen) : nullptr;
    root["cache_share"] = plan.share();
    root["saved_gb"] = 1e-9 * static_cast<double>(plan.fullBytes - plan.bytes);
    json::array windows;
    for (const std::vector<int>& layer : plan.windows)
        windows.emplace_back(listJson(layer));
    root["windows"] = std::move(windows);
    root["for_recall"] = headsJson(plan.forRecall);
    root["needed_for_recall"] = plan.neededForRecall;
    root["recall_distances"] = listJson(result.distances);
    root["check"] = {{"full", checkedJson(result.full)},
                     {"plan", checkedJson(result.planned)},
                     {"uniform", checkedJson(result.uniform)}};
    root["d_f"] = result.predicted ? json::value(checkedJson(*result.predicted)) : nullptr;
    root["curve"] = {{"plan", checksJson(result.otherPlans)}, {"uniform", checksJson(result.otherUniforms)}};
    root["seconds"] = {{"choose", result.secondsToChoose}, {"check", result.secondsToCheck}};
}

PlanResult readPlan(const JsonView& root)
{
    PlanResult result{provenanceFrom(root), planFrom(root), root["by"].text() == "layer",
                      root["export"].textOr(""), root["tolerance"] ? share(root["tolerance"]) : 0};
    if (!result.format.empty() && std::ranges::count(planFormats(), result.format, &PlanFormat::name) == 0)
        root["export"].reject("is not one that this version knows");
    for (const JsonView& distance : itemsOf(root["recall_distances"], 1, limits::experimentSettings))
        result.distances.push_back(distance.integer(1, limits::sequenceLength));
    const auto read = [&](const JsonView& view) { return checkedFrom(view, result.distances.size()); };
    result.full = read(root["check"]["full"]);
    result.planned = read(root["check"]["plan"]);
    result.uniform = read(root["check"]["uniform"]);
    if (const JsonView chosen = root["excess_when_chosen"])
        result.excessWhenChosen = within(chosen, -1);
    if (root["d_f"])
        result.predicted = read(root["d_f"]);
    for (const auto& [key, checks] :
         {std::pair("plan", &result.otherPlans), {"uniform", &result.otherUniforms}}) {
        for (const JsonView& view :
             itemsOf(root["curve"][key], 0, std::size_t{2} * limits::experimentSettings))
            checks->push_back(read(view));
    }
    result.plan.bytes = result.planned.bytes;
    result.plan.fullBytes = result.full.bytes;
    if (result.plan.bytes == 0 || result.plan.bytes > result.plan.fullBytes)
        root["check"]["plan"]["cache_bytes"].reject("must be above 0, and at most that of full attention");
    result.secondsToChoose = within(root["seconds"]["choose"], 0);
    result.secondsToCheck = within(root["seconds"]["check"], 0);
    return result;
}

} // namespace ga
