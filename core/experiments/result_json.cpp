#include "core/experiments/result_json.h"

#include "core/experiments/statistics.h"
#include "core/experiments/wording.h"
#include "core/profile/output.h"
#include "core/profile/profile_metadata.h"

namespace ga {
namespace {

template <typename Items>
json::array listJson(const Items& items)
{
    return json::array(items.begin(), items.end());
}

json::value textOrNull(const std::string& text)
{
    return text.empty() ? json::value() : json::value(text);
}

void addMembers(json::object& root, const SweepResult& result)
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
                         {"broken", result.broken(point)}});
    root["points"] = std::move(points);
}

json::object sharesJson(const AnswerShares& shares)
{
    return {{"streams", shares.streams},
            {"hit", shares.hit},
            {"hit_ci", intervalJson(shares.hitInterval())},
            {"wrong", shares.wrong},
            {"empty", shares.empty}};
}

json::object readerJson(const ReaderResult& reader, const std::vector<Range>& distances)
{
    const Restriction& coverage = reader.coverage;
    json::object object{{"window", coverage.window > 0 ? json::value(coverage.window) : json::value()},
                        {"decay", coverage.decay}};
    for (const auto& [key, value] : sharesJson(reader.greedy))
        object[key] = value;
    object["compared"] = reader.compared;
    object["random_ties"] = sharesJson(reader.randomTies);
    object["sampled"] = sharesJson(reader.sampled);
    object["truncated"] = reader.truncated ? json::value(sharesJson(*reader.truncated)) : json::value();
    json::array buckets;
    for (const AnswerShares& shares : reader.buckets) {
        json::object bucket = sharesJson(shares);
        bucket["distances"] = rangeJson(distances[buckets.size()]);
        buckets.emplace_back(std::move(bucket));
    }
    object["buckets"] = std::move(buckets);
    return object;
}

void addMembers(json::object& root, const ReachResult& result)
{
    root["topics"] = listJson(result.topics);
    root["chance"] = result.chance();
    root["streams"] = result.full().greedy.streams;
    root["distracted"] = result.distracted;
    root["keep_sink"] = result.full().coverage.keepSink;
    json::array readers;
    for (const ReaderResult& reader : result.readers)
        readers.emplace_back(readerJson(reader, result.buckets));
    root["readers"] = std::move(readers);
}

void addMembers(json::object& root, const WindowCostResult& result)
{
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

void addMembers(json::object& root, const ProbeResult& result)
{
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

} // namespace

json::object experimentJson(const ExperimentResult& result)
{
    const Provenance& provenance = provenanceOf(result);
    const ModelIdentity& model = provenance.model;
    json::object root{{"experiment", experimentNames[result.index()]},
                      {"format", experimentFormat},
                      {"model", nullptr},
                      {"input", provenance.input},
                      {"seed", provenance.seed},
                      {"run",
                       {{"device", textOrNull(provenance.device)},
                        {"precision", textOrNull(provenance.precision)},
                        {"program_version", provenance.programVersion},
                        {"created", provenance.created}}},
                      {"notes", listJson(provenance.notes)},
                      {"meaning", explain(result)}};
    if (provenance.hasModel())
        root["model"] = {{"name", model.name},
                         {"source", model.source},
                         {"revision", model.revision},
                         {"commit", model.commit}};
    std::visit([&](const auto& one) { addMembers(root, one); }, result);
    return root;
}

} // namespace ga
