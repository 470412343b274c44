#include "core/base/limits.h"
#include "core/profile/output.h"
#include "core/profile/profile_metadata.h"
#include "experiments/common/statistics.h"
#include "experiments/common/stored.h"
#include "experiments/probe/report.h"

namespace ga {

using namespace stored;

void writeProbe(json::object& root, const ProbeResult& result)
{
    root["layers"] = result.layers;
    root["trials"] = result.trials;
    root["threshold"] = ProbedHead::threshold;
    root["distances"] = listJson(result.distances);
    json::array predictions;
    for (const ProbePrediction& prediction : result.predictions)
        predictions.emplace_back(
            json::object{{"hit", prediction.hit},
                         {"hit_ci", intervalJson(wilsonInterval(prediction.hit, result.trials))},
                         {"log_probability", prediction.logProbability},
                         {"control_log_probability", prediction.controlLogProbability}});
    root["predictions"] = std::move(predictions);
    json::array heads;
    for (const ProbedHead& head : result.heads)
        heads.emplace_back(json::object{{"layer", head.layer},
                                        {"head", head.head},
                                        {"attention", listJson(head.attention)},
                                        {"control", listJson(head.control)},
                                        {"reach", result.reach(head)}});
    root["heads"] = std::move(heads);
}

ProbeResult readProbe(const JsonView& root)
{
    ProbeResult result{.provenance = provenanceFrom(root), .trials = root["trials"].integer(1)};
    for (const JsonView& view : itemsOf(root["distances"], 1, limits::experimentSettings))
        result.distances.push_back(
            view.integer(result.distances.empty() ? 1 : result.distances.back() + 1, limits::sequenceLength));
    const std::size_t count = result.distances.size();
    for (const JsonView& view : itemsOf(root["predictions"], count, count))
        result.predictions.push_back(
            {share(view["hit"]), within(view["log_probability"]), within(view["control_log_probability"])});

    const std::vector<JsonView> heads =
        itemsOf(root["heads"], 1, std::size_t{limits::layers} * limits::heads);
    // A result of version 1.0 does not state its layers, and every one of them has heads.
    result.layers = root["layers"] ? root["layers"].integer(1, limits::layers)
                                   : heads.back()["layer"].integer(0, limits::layers - 1) + 1;
    for (const JsonView& view : heads) {
        ProbedHead head{view["layer"].integer(0, result.layers - 1),
                        view["head"].integer(0, limits::heads - 1)};
        const ProbedHead* last = result.heads.empty() ? nullptr : &result.heads.back();
        const int next = last && last->layer == head.layer ? last->head + 1 : 0;
        if (head.head != next || (last && head.layer < last->layer))
            view.reject("is out of place: every head must be listed, layer by layer");
        result.headsPerLayer = std::max(result.headsPerLayer, head.head + 1);
        for (const JsonView& weight : itemsOf(view["attention"], count, count))
            head.attention.push_back(share(weight));
        for (const JsonView& weight : itemsOf(view["control"], count, count))
            head.control.push_back(share(weight));
        result.heads.push_back(std::move(head));
    }
    return result;
}

} // namespace ga
