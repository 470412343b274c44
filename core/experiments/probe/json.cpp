#include "core/base/limits.h"
#include "core/experiments/common/head_list.h"
#include "core/experiments/common/statistics.h"
#include "core/experiments/common/stored.h"
#include "core/experiments/probe/report.h"
#include "core/profile/output.h"
#include "core/profile/profile_metadata.h"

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

    const auto heads = everyHeadIn(root["heads"], root["layers"] ? root["layers"].integer(1, limits::layers)
                                                                 : limits::layers);
    // A result of version 1.0 does not state its layers, and every one of them has heads.
    result.layers = root["layers"] ? root["layers"].integer() : heads.back().first.layer + 1;
    for (const auto& [id, view] : heads) {
        ProbedHead head{id.layer, id.head};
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
