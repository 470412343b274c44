#include "core/experiments/reach/reach.h"

#include "core/base/format.h"
#include "core/base/limits.h"
#include "core/experiments/common/statistics.h"
#include "core/experiments/reach/readers.h"
#include "core/io/files.h"

#include "core/experiments/common/timing.h"
#include <algorithm>
#include <bit>
#include <set>

namespace ga {
namespace {

/// What an answer to one stream is judged by.
struct AnswerKey {
    int topic = 0;
    std::set<int> distractors;
    int bucket = 0;
};

enum class Choosing { Earliest, RandomTies, Sampled };

/// Adds one stream, and its chance of each outcome, to sums that are not yet shares.
void count(AnswerShares& shares, std::span<const WeighedAnswer> answers, const AnswerKey& key, Choosing how)
{
    const auto best = std::ranges::max_element(answers, {}, &WeighedAnswer::weight);
    double hit = 0;
    double wrong = 0;
    double empty = 0;
    for (const WeighedAnswer& answer : answers) {
        const bool chosen = how == Choosing::Earliest ? &answer == &*best : answer.weight == best->weight;
        double& outcome = answer.topic == key.topic                ? hit
                          : key.distractors.contains(answer.topic) ? wrong
                                                                   : empty;
        outcome += how == Choosing::Sampled ? answer.weight : chosen ? 1 : 0;
    }
    const double total = hit + wrong + empty;
    shares = {shares.streams + 1, shares.hit + hit / total, shares.wrong + wrong / total,
              shares.empty + empty / total};
}

/// Of all streams, or of those in one bucket.
AnswerShares sharesOf(const Ballots& ballots, const std::vector<AnswerKey>& keys, Choosing how,
                      std::optional<int> bucket = {})
{
    AnswerShares sums;
    for (std::size_t stream = 0; stream < keys.size(); ++stream) {
        if (!bucket || keys[stream].bucket == bucket)
            count(sums, ballots[stream], keys[stream], how);
    }
    return {sums.streams, sums.hit / sums.streams, sums.wrong / sums.streams, sums.empty / sums.streams};
}

/// 0 … 7, then 8 … 15 and so on by doubling, so that a window of a power of two ends where a bucket does.
Range bucketOf(int distance)
{
    const auto low = static_cast<int>(std::bit_floor(static_cast<unsigned>(distance)));
    return low < 8 ? Range{0, 7} : Range{low, 2 * low - 1};
}

std::vector<Range> bucketsOf(const StreamSet& set, const StreamReader& reader)
{
    std::set<int> lows;
    for (int stream = 0; stream < std::ssize(set.streams); ++stream)
        lows.insert(bucketOf(reader.extent(stream).distance).low);
    std::vector<Range> buckets(lows.size());
    std::ranges::transform(lows, buckets.begin(), bucketOf);
    return buckets;
}

std::vector<AnswerKey> keysOf(const StreamSet& set, const StreamReader& reader,
                              const std::vector<Range>& buckets)
{
    std::vector<AnswerKey> keys;
    for (const TicketStream& stream : set.streams) {
        const Range bucket = bucketOf(reader.extent(static_cast<int>(keys.size())).distance);
        AnswerKey key{
            stream.topic, {}, static_cast<int>(std::ranges::find(buckets, bucket) - buckets.begin())};
        for (const StreamWord& word : wordsOf(stream.text, set.topics)) {
            if (word.topic != StreamWord::noTopic && word.topic != stream.topic)
                key.distractors.insert(word.topic);
        }
        keys.push_back(std::move(key));
    }
    return keys;
}

std::vector<Coverage> coveragesOf(const ReachRequest& request)
{
    const bool keepSink = request.keepSink && !request.model.model.empty();
    std::vector<Coverage> coverages;
    for (const int window : checkedSettings(request.windows, "window", 1, limits::sequenceLength))
        coverages.push_back({window, 1, keepSink});
    for (const double decay : checkedSettings(request.decays, "decay", 0.001, 1.0)) {
        if (decay < 1)
            coverages.push_back({0, decay, keepSink});
    }
    coverages.push_back({0, 1, keepSink});
    return coverages;
}

ReaderResult measure(StreamReader& reader, const Coverage& coverage, const std::vector<AnswerKey>& keys,
                     int buckets, const Job& job)
{
    const double share = coverage.window > 0 ? 0.75 : 1;
    job.report("Reading", 0);
    const Ballots ballots = reader.read(coverage, job.step(0, share));
    ReaderResult result{.coverage = coverage,
                        .greedy = sharesOf(ballots, keys, Choosing::Earliest),
                        .randomTies = sharesOf(ballots, keys, Choosing::RandomTies),
                        .sampled = sharesOf(ballots, keys, Choosing::Sampled)};
    for (int bucket = 0; bucket < buckets; ++bucket)
        result.buckets.push_back(sharesOf(ballots, keys, Choosing::Earliest, bucket));
    for (int stream = 0; stream < std::ssize(keys); ++stream)
        result.compared += comparisonCount(reader.extent(stream).length, coverage);
    if (coverage.window > 0) {
        if (const auto cut = reader.readTruncated(coverage.window, job.step(share, 1, "prompt cut: ")))
            result.truncated = sharesOf(*cut, keys, Choosing::Earliest);
    }
    return result;
}

} // namespace

std::string nameOf(const Coverage& coverage)
{
    if (coverage.window > 0)
        return formatted("Last {}", coverage.window);
    return coverage.decay < 1 ? formatted("Decay {}", coverage.decay) : "Full";
}

Interval AnswerShares::hitInterval() const
{
    return wilsonInterval(hit, streams);
}

std::int64_t comparisonCount(std::int64_t length, const Coverage& coverage)
{
    const std::int64_t window =
        coverage.window > 0 ? std::min<std::int64_t>(coverage.window, length) : length;
    return window * (window + 1) / 2 + (length - window) * (window + (coverage.keepSink ? 1 : 0));
}

StreamSet streamsFor(const ReachRequest& request)
{
    return request.file.empty() ? generateStreams(request.generated, request.seed)
                                : readStreams(request.file);
}

double reachSeconds(const ReachRequest& request, const Job& job)
{
    constexpr double bytesPerToken = 5;
    constexpr double idealSecondsPerToken = 1e-7;
    const StreamSet set = streamsFor(request);
    const auto count = static_cast<int>(set.streams.size());
    double tokens = 0;
    for (const TicketStream& stream : set.streams)
        tokens += static_cast<double>(stream.text.size()) / bytesPerToken;
    const std::vector<Coverage> coverages = coveragesOf(request);
    if (request.model.model.empty())
        return idealSecondsPerToken * tokens * static_cast<double>(coverages.size());

    const Timing timing(request.model, request.engine, job);
    const auto length = static_cast<int>(std::ceil(tokens / count));
    double seconds = 0;
    for (const Coverage& coverage : coverages)
        seconds += timing.pass({length, count}, 1) +
                   (coverage.window > 0 ? timing.pass({std::min(length, coverage.window), count}, 1) : 0);
    return seconds;
}

ReachResult runReach(const ReachRequest& request, const Job& job)
{
    const std::vector<Coverage> coverages = coveragesOf(request);
    const StreamSet set = streamsFor(request);
    if (!request.copy.empty())
        writeAtomically(request.copy, streamsJsonLines(set));
    const std::unique_ptr<StreamReader> reader =
        request.model.model.empty() ? idealReader(set, request.seed) : modelReader(set, request, job);

    ReachResult result{.topics = set.topics};
    result.buckets = bucketsOf(set, *reader);
    const std::vector<AnswerKey> keys = keysOf(set, *reader, result.buckets);
    result.distracted = static_cast<int>(
        std::ranges::count_if(keys, [](const AnswerKey& key) { return !key.distractors.empty(); }));
    const auto steps = static_cast<double>(coverages.size());
    for (const Coverage& coverage : coverages) {
        const auto done = static_cast<double>(result.readers.size());
        result.readers.push_back(
            measure(*reader, coverage, keys, static_cast<int>(result.buckets.size()),
                    job.step(done / steps, (done + 1) / steps, nameOf(coverage) + ": ")));
    }
    result.provenance = reader->provenance(job);
    result.provenance.input = formatted("{} streams: {}", set.streams.size(), set.description);
    return result;
}

} // namespace ga
