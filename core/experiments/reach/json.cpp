#include "core/base/limits.h"
#include "core/experiments/common/stored.h"
#include "core/experiments/reach/report.h"
#include "core/profile/output.h"
#include "core/profile/profile_metadata.h"

namespace ga {

using namespace stored;

namespace {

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
    const Coverage& coverage = reader.coverage;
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

AnswerShares sharesFrom(const JsonView& view)
{
    return {view["streams"].integer(1, limits::sequences), share(view["hit"]), share(view["wrong"]),
            share(view["empty"])};
}

} // namespace

void writeReach(json::object& root, const ReachResult& result)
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

ReachResult readReach(const JsonView& root)
{
    itemsOf(root["topics"], 2, limits::experimentSettings);
    ReachResult result{provenanceFrom(root), textsOf(root["topics"]), root["distracted"].integer()};
    const std::vector<JsonView> readers = itemsOf(root["readers"], 1, 2 * limits::experimentSettings + 1);
    for (const JsonView& bucket : itemsOf(readers[0]["buckets"], 1, limits::experimentSettings))
        result.buckets.push_back(distancesFrom(bucket["distances"]));
    for (const JsonView& view : readers) {
        ReaderResult reader{
            .coverage = {view["window"] ? view["window"].integer(1, limits::sequenceLength) : 0,
                         share(view["decay"]), root["keep_sink"].flag()},
            .compared = exactly<std::int64_t>(view["compared"]),
            .greedy = sharesFrom(view),
            .randomTies = sharesFrom(view["random_ties"]),
            .sampled = sharesFrom(view["sampled"])};
        if (view["truncated"])
            reader.truncated = sharesFrom(view["truncated"]);
        for (const JsonView& bucket : itemsOf(view["buckets"], result.buckets.size(), result.buckets.size()))
            reader.buckets.push_back(sharesFrom(bucket));
        result.readers.push_back(std::move(reader));
    }
    if (result.full().coverage.window != 0 || result.full().coverage.decay != 1)
        root["readers"].reject("must end with full attention");
    return result;
}

} // namespace ga
