#include "core/base/limits.h"
#include "core/experiments/common/stored.h"
#include "core/experiments/series/report.h"
#include "core/profile/output.h"

namespace ga {

using namespace stored;

namespace {

std::int64_t stepFrom(const JsonView& view, std::int64_t least)
{
    return std::llround(within(view, static_cast<double>(least), largestStep));
}

json::array lossesJson(const std::vector<LoggedLoss>& losses)
{
    json::array list;
    for (const auto [step, loss] : losses)
        list.emplace_back(json::array{step, loss});
    return list;
}

std::vector<LoggedLoss> lossesFrom(const JsonView& list)
{
    std::vector<LoggedLoss> losses;
    for (const JsonView& entry : list.items()) {
        const std::vector<JsonView> both = itemsOf(entry, 2, 2);
        losses.push_back({stepFrom(both[0], 0), within(both[1])});
    }
    return losses;
}

json::object changeJson(const Shift& shift)
{
    return {{"delta", shift.delta()}, {"ci", intervalJson(shift.ci)}};
}

json::object pointJson(const SeriesResult& result, const SeriesPoint& point)
{
    json::array gammas;
    json::array fits;
    json::array scores;
    json::array thin;
    for (const HeadAtStep& head : point.heads) {
        if (head.thinTail)
            thin.emplace_back(gammas.size());
        gammas.emplace_back(head.gamma);
        fits.emplace_back(head.r2);
        scores.emplace_back(head.induction);
    }
    return {{"step", point.step},
            {"name", point.name},
            {"fingerprint", textOrNull(point.fingerprint)},
            {"pairs", fitJson(point.pairs)},
            {"anchored", point.anchored ? json::value(fitJson(*point.anchored)) : json::value()},
            {"change", changeJson(result.changeAt(point, CurveKind::Pairs))},
            {"refits", {{"pairs", listJson(point.refits)}, {"anchored", listJson(point.anchoredRefits)}}},
            {"loss", point.loss},
            {"heads", {{"gamma", gammas}, {"r2", fits}, {"induction", scores}, {"thin_tail", thin}}}};
}

SeriesPoint pointFrom(const JsonView& view, std::int64_t leastStep, std::size_t heads)
{
    SeriesPoint point{.step = stepFrom(view["step"], leastStep),
                      .name = view["name"].text(),
                      .fingerprint = view["fingerprint"].textOr(""),
                      .pairs = decayFrom(view["pairs"], CurveKind::Pairs),
                      .loss = optionalNumber(view["loss"]),
                      .heads = std::vector<HeadAtStep>(heads)};
    if (view["anchored"])
        point.anchored = decayFrom(view["anchored"], CurveKind::Anchored);
    for (const auto& [key, member] : {std::pair("gamma", &HeadAtStep::gamma),
                                      {"r2", &HeadAtStep::r2},
                                      {"induction", &HeadAtStep::induction}}) {
        for (std::size_t head = 0; const JsonView& value : itemsOf(view["heads"][key], heads, heads))
            point.heads[head++].*member = optionalNumber(value);
    }
    for (const auto& [key, refits] :
         {std::pair("pairs", &point.refits), {"anchored", &point.anchoredRefits}}) {
        for (const JsonView& gamma : view["refits"] ? view["refits"][key].items() : std::vector<JsonView>())
            refits->push_back(within(gamma));
    }
    if (!point.anchoredRefits.empty() && point.anchoredRefits.size() != point.refits.size())
        point.anchoredRefits.clear();
    for (const JsonView& head : view["heads"]["thin_tail"].items())
        point.heads[head.integer(0, static_cast<int>(heads) - 1)].thinTail = true;
    return point;
}

} // namespace

void writeSeries(json::object& root, const SeriesResult& result)
{
    root["name"] = result.name;
    root["steps_known"] = result.stepsKnown;
    root["paired"] = result.paired;
    root["layers"] = result.layers;
    root["heads"] = headsJson(result.heads);
    root["picked"] = headsJson(result.picked);
    json::array onsets;
    for (const Onset& onset : result.onsets()) {
        const auto [layer, head] = result.heads[onset.head];
        onsets.emplace_back(json::object{{"layer", layer},
                                         {"head", head},
                                         {"step", result.points[onset.point].step},
                                         {"peak", onset.peak}});
    }
    root["induction"] = std::move(onsets);
    root["log"] = {{"loss", lossesJson(result.log.training)},
                   {"eval_loss", lossesJson(result.log.evaluation)}};
    json::array points;
    for (const SeriesPoint& point : result.points)
        points.emplace_back(pointJson(result, point));
    root["points"] = std::move(points);
}

SeriesResult readSeries(const JsonView& root)
{
    SeriesResult result{.provenance = provenanceFrom(root),
                        .name = root["name"].text(),
                        .stepsKnown = root["steps_known"].flag(),
                        .layers = root["layers"].integer(1, limits::layers),
                        .picked = headsFrom(root["picked"]),
                        .log = {{}, lossesFrom(root["log"]["loss"]), lossesFrom(root["log"]["eval_loss"])},
                        .paired = root["paired"].flagOr(false)};
    for (const auto& [head, item] : everyHeadIn(root["heads"], result.layers))
        result.heads.push_back(head);
    if (!std::ranges::all_of(result.picked,
                             [&](HeadId head) { return std::ranges::binary_search(result.heads, head); }))
        root["picked"].reject("names a head that the model does not have");
    for (const JsonView& view : itemsOf(root["points"], 1, limits::seriesSteps))
        result.points.push_back(
            pointFrom(view, result.points.empty() ? 0 : result.points.back().step + 1, result.heads.size()));
    return result;
}

} // namespace ga
