#include "core/base/limits.h"
#include "core/decay/jackknife.h"
#include "core/experiments/ablate/report.h"
#include "core/experiments/common/stored.h"
#include "core/profile/output.h"

namespace ga {
namespace {

json::object effectJson(const Effect& effect)
{
    return {{"delta", effect.delta}, {"ci", intervalJson(effect.ci)}};
}

} // namespace

void writeAblation(json::object& root, const AblationResult& result)
{
    root["heads"] = headsJson(result.heads);
    root["method"] = result.method;
    root["whole"] = {{"loss", meanOf(result.whole.losses)}, {"recall", meanOf(result.whole.recalls)}};
    root["loss"] = effectJson(result.loss(result.ablated));
    root["recall"] = effectJson(result.recall(result.ablated));
    root["control"] = {{"loss", effectJson(result.loss(result.control))},
                       {"recall", effectJson(result.recall(result.control))}};
    json::array sequences;
    for (std::size_t index = 0; index < result.drawn.size(); ++index) {
        const auto scoresOf = [&](const Scores& scores) {
            return json::object{{"loss", scores.losses[index]}, {"recall", scores.recalls[index]}};
        };
        sequences.emplace_back(json::object{{"whole", scoresOf(result.whole)},
                                            {"ablated", scoresOf(result.ablated)},
                                            {"control", scoresOf(result.control)},
                                            {"control_heads", headsJson(result.drawn[index])}});
    }
    root["sequences"] = std::move(sequences);
}

AblationResult readAblation(const JsonView& root)
{
    AblationResult result{provenanceFrom(root), headsFrom(root["heads"]), root["method"].text()};
    for (const JsonView& item : stored::itemsOf(root["sequences"], 1, limits::sequences)) {
        result.drawn.push_back(headsFrom(item["control_heads"]));
        for (const auto& [key, scores] : {std::pair("whole", &result.whole),
                                          {"ablated", &result.ablated},
                                          {"control", &result.control}}) {
            scores->losses.push_back(stored::within(item[key]["loss"]));
            scores->recalls.push_back(stored::share(item[key]["recall"]));
        }
    }
    return result;
}

} // namespace ga
