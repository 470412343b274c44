#include "core/base/limits.h"
#include "core/experiments/common/head_list.h"
#include "core/experiments/common/stored.h"
#include "core/experiments/context/report.h"
#include "core/profile/output.h"

namespace ga {

using namespace stored;

namespace {

json::value lengthOrNull(int length)
{
    return length > 0 ? json::value(length) : nullptr;
}

json::object rateJson(const RecallRate& recall)
{
    return {{"rate", recall.rate}, {"ci", intervalJson(recall.ci)}, {"by_depth", listJson(recall.byDepth)}};
}

RecallRate rateFrom(const JsonView& view)
{
    RecallRate recall{share(view["rate"]), intervalFrom(view["ci"])};
    std::ranges::transform(itemsOf(view["by_depth"], recall.byDepth.size(), recall.byDepth.size()),
                           recall.byDepth.begin(), share);
    return recall;
}

void addCurve(json::object& to, const ContextResult& result, const ContextCurve& curve)
{
    for (const auto& [key, skill] :
         {std::pair("lookup", Skill::Lookup), {"copy", Skill::Copy}, {"loss", Skill::Loss}}) {
        const auto [length, sure, possible] = result.held(curve, skill);
        to[formatted("{}_length", key)] = lengthOrNull(length);
        to[formatted("{}_length_range", key)] = json::array{lengthOrNull(sure), lengthOrNull(possible)};
    }
    json::array lengths;
    for (const AtLength& point : curve.lengths)
        lengths.emplace_back(json::object{{"length", point.length},
                                          {"haystacks", point.haystacks},
                                          {"loss", point.loss},
                                          {"loss_ci", intervalJson(point.lossCi)},
                                          {"lookup", rateJson(point.lookup)},
                                          {"copy", rateJson(point.copy)}});
    to["lengths"] = std::move(lengths);
}

ContextCurve curveFrom(const JsonView& view, const Stretch& stretch)
{
    ContextCurve curve{stretch};
    for (const JsonView& point : itemsOf(view["lengths"], 1, limits::experimentSettings))
        curve.lengths.push_back(
            {point["length"].integer(curve.lengths.empty() ? 1 : curve.lengths.back().length + 1,
                                     limits::sequenceLength),
             point["haystacks"].integer(1), rateFrom(point["lookup"]), rateFrom(point["copy"]),
             within(point["loss"]), intervalFrom(point["loss_ci"])});
    return curve;
}

} // namespace

void writeContext(json::object& root, const ContextResult& result)
{
    root["trained_length"] = lengthOrNull(result.trainedLength);
    root["useful_length"] = lengthOrNull(result.useful(result.curves[0]));
    root["finished"] = result.finished;
    addCurve(root, result, result.curves[0]);
    json::array stretches;
    for (const ContextCurve& curve : std::span(result.curves).subspan(1)) {
        json::object one{{"rope", keyOf(curve.stretch)}};
        addCurve(one, result, curve);
        stretches.emplace_back(std::move(one));
    }
    root["stretched"] = std::move(stretches);
    root["commands"] = linesJson(result.lines);
    root["layers"] = result.layers;
    json::array heads;
    for (const auto& [layer, head, score] : result.heads)
        heads.emplace_back(json::object{{"layer", layer}, {"head", head}, {"retrieval", rounded(score, 3)}});
    root["heads"] = std::move(heads);
}

ContextResult readContext(const JsonView& root)
{
    ContextResult result{.provenance = provenanceFrom(root),
                         .trainedLength = root["trained_length"] ? root["trained_length"].integer(1) : 0,
                         .finished = root["finished"].flag(),
                         .curves = {curveFrom(root, {})},
                         .layers = root["layers"].integer(1, limits::layers),
                         .lines = linesFrom(root["commands"])};
    for (const JsonView& view : itemsOf(root["stretched"], 0, limits::experimentSettings)) {
        const std::vector<Stretch> stretches = parseStretches(view["rope"].text());
        if (stretches.size() != 1)
            view["rope"].reject("must be one scaling");
        result.curves.push_back(curveFrom(view, stretches[0]));
    }
    for (const auto& [id, view] : everyHeadIn(root["heads"], result.layers))
        result.heads.push_back({id.layer, id.head, share(view["retrieval"])});
    return result;
}

} // namespace ga
