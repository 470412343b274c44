#pragma once

#include "core/decay/fit.h"
#include "core/experiments/common/provenance.h"
#include "core/experiments/reach/streams.h"
#include "core/model/engine_options.h"

/// Reach: how far back readers that differ only in what they cover can find a fact.
namespace ga {

struct ReachRequest {
    ModelReference model; ///< empty for the ideal reader
    EngineOptions engine;
    std::filesystem::path file; ///< the user's streams; empty to generate them
    StreamOptions generated;
    std::uint64_t seed = 0;
    std::vector<int> windows{8, 16, 32, 64};
    std::vector<double> decays{0.94};
    bool keepSink = true;       ///< the ideal reader has none
    std::filesystem::path copy; ///< where to write the streams as well, if anywhere
};

/// Shares of some streams, which sum to 1.
struct AnswerShares {
    int streams = 0;
    double hit = 0;
    double wrong = 0; ///< another topic that the stream mentions
    double empty = 0; ///< no topic, or one that the stream never mentions

    Interval hitInterval() const;
};

/// How much of a stream a reader sees.
struct Coverage {
    int window = 0;        ///< W keeps distances 0 … W − 1; 0 for none
    double decay = 1;      ///< a weight is multiplied by decay^distance
    bool keepSink = false; ///< the first token is exempt from both
};

struct ReaderResult {
    Coverage coverage;
    std::int64_t compared = 0; ///< query–key pairs in all the streams, for one head
    AnswerShares greedy;       ///< the heaviest answer; of equal ones, the earliest
    AnswerShares randomTies;   ///< what is expected if one of the equal ones is drawn
    AnswerShares sampled;      ///< what is expected if any answer is drawn by its weight
    /// For a window on a model: greedy answers with full attention on a prompt cut to the window.
    std::optional<AnswerShares> truncated;
    std::vector<AnswerShares> buckets; ///< greedy answers, for each of the result's buckets
};

struct ReachResult {
    Provenance provenance;
    std::vector<std::string> topics;
    int distracted = 0;         ///< streams that mention another topic
    std::vector<Range> buckets; ///< of the distance from the last token to the topic; none is without streams
    std::vector<ReaderResult> readers; ///< the windows, the decays, and last full attention

    double chance() const { return 1.0 / static_cast<double>(topics.size()); }
    const ReaderResult& full() const { return readers.back(); }
};

/// "Last 16", "Decay 0.94" or "Full".
std::string nameOf(const Coverage& coverage);

/// The query–key pairs that one causal head scores in `length` tokens: n(n + 1)/2 without a window.
std::int64_t comparisonCount(std::int64_t length, const Coverage& coverage);

/// The streams that a request reads.
StreamSet streamsFor(const ReachRequest& request);
double reachSeconds(const ReachRequest& request, const Job& job);
ReachResult runReach(const ReachRequest& request, const Job& job = {});

} // namespace ga
