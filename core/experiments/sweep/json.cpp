#include "core/base/limits.h"
#include "core/experiments/common/stored.h"
#include "core/experiments/sweep/report.h"
#include "core/profile/output.h"
#include "core/profile/profile_metadata.h"

namespace ga {

using namespace stored;

void writeSweep(json::object& root, const SweepResult& result)
{
    json::array points;
    for (const SweepPoint& point : result.points)
        points.emplace_back(
            json::object{{"scale", point.scale},
                         {"theta", point.theta},
                         {"pairs", fitJson(point.pairs)},
                         {"anchored", point.anchored ? json::value(fitJson(*point.anchored)) : json::value()},
                         {"pade", {{"gamma", point.gammaPade}, {"length", point.padeLength}}},
                         {"sink_mass", point.sinkMass},
                         {"loss", point.loss},
                         {"loss_ci", intervalJson(point.lossCi)},
                         {"trained_loss", point.trainedLoss},
                         {"broken", result.broken(point)}});
    root["points"] = std::move(points);
}

SweepResult readSweep(const JsonView& root)
{
    SweepResult result{provenanceFrom(root)};
    for (const JsonView& view : itemsOf(root["points"], 1, limits::experimentSettings)) {
        SweepPoint point{.scale =
                             within(view["scale"], result.points.empty() ? 1e-6 : result.points.back().scale),
                         .theta = within(view["theta"], 1 / huge),
                         .pairs = decayFrom(view["pairs"], CurveKind::Pairs),
                         .gammaPade = optionalNumber(view["pade"]["gamma"]),
                         .padeLength = view["pade"]["length"].integer(),
                         .sinkMass = share(view["sink_mass"]),
                         .loss = within(view["loss"]),
                         .lossCi = intervalFrom(view["loss_ci"]),
                         .trainedLoss = optionalNumber(view["trained_loss"])};
        if (view["anchored"])
            point.anchored = decayFrom(view["anchored"], CurveKind::Anchored);
        result.points.push_back(std::move(point));
    }
    return result;
}

} // namespace ga
