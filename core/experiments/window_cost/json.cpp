#include "core/base/limits.h"
#include "core/experiments/common/stored.h"
#include "core/experiments/window_cost/report.h"
#include "core/profile/output.h"
#include "core/profile/profile_metadata.h"

namespace ga {

using namespace stored;

namespace {

std::string_view nameOf(WindowVerdict verdict)
{
    constexpr std::string_view names[] = {"none", "too small", "right", "too large"};
    return names[static_cast<int>(verdict)];
}

} // namespace

void writeWindowCost(json::object& root, const WindowCostResult& result)
{
    root["length"] = result.full().window;
    root["keep_sink"] = result.keepSink;
    root["tolerance"] = result.tolerance;
    root["smallest_window"] = result.sufficient().window;
    root["d_f"] = nullptr;
    if (const WindowPoint* point = result.predicted())
        root["d_f"] = {{"distance", point->window - 1},
                       {"window", point->window},
                       {"share", result.prediction.share},
                       {"length", result.prediction.length},
                       {"gamma", result.anchored.gamma},
                       {"r2", result.anchored.r2},
                       {"grade", gradeJson(result.anchored.grade())},
                       {"standing", standing::window},
                       {"verdict", nameOf(result.verdict())}};
    json::array points;
    for (const WindowPoint& point : result.points)
        points.emplace_back(json::object{{"window", point.window},
                                         {"loss", point.loss},
                                         {"perplexity", std::exp(point.loss)},
                                         {"excess", point.excess},
                                         {"excess_ci", intervalJson(point.excessCi)},
                                         {"cache_bytes", point.cacheBytes}});
    root["points"] = std::move(points);
}

WindowCostResult readWindowCost(const JsonView& root)
{
    WindowCostResult result{provenanceFrom(root), root["keep_sink"].flag(), share(root["tolerance"])};
    // Beside the windows that were asked for, there are D_f's and the full one.
    for (const JsonView& view : itemsOf(root["points"], 1, limits::experimentSettings + 2)) {
        const int least = result.points.empty() ? 1 : result.points.back().window + 1;
        result.points.push_back({view["window"].integer(least, limits::sequenceLength), within(view["loss"]),
                                 within(view["excess"], -1), intervalFrom(view["excess_ci"]),
                                 exactly<std::uint64_t>(view["cache_bytes"])});
    }
    if (const JsonView predicted = root["d_f"]) {
        result.anchored = {.gamma = within(predicted["gamma"]), .r2 = optionalNumber(predicted["r2"])};
        result.prediction = {.length = predicted["length"].integer(),
                             .share = share(predicted["share"]),
                             .window = 1.0 * predicted["distance"].integer(0, limits::sequenceLength)};
        if (!result.predicted())
            predicted.reject("has no point of its own");
    }
    return result;
}

} // namespace ga
