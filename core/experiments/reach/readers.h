#pragma once

#include "core/experiments/reach/reach.h"

#include <memory>

/// The two things that can read the reach experiment's streams.
namespace ga {

/// One answer that a reader could give.
struct WeighedAnswer {
    int topic = StreamWord::noTopic;
    double weight = 0;
};

/// Each stream's possible answers, earliest first.
using Ballots = std::vector<std::vector<WeighedAnswer>>;

struct StreamExtent {
    int length = 0;   ///< in the reader's tokens
    int distance = 0; ///< from the last token to the end of the topic's first mention
};

class StreamReader {
public:
    virtual ~StreamReader() = default;

    /// Once it has read.
    virtual Provenance provenance(const Job& job) = 0;
    virtual StreamExtent extent(int stream) const = 0;
    virtual Ballots read(const Coverage& coverage, const Job& job) = 0;
    /// With full attention on the last `tokens` alone. Nothing where that cannot differ from a window.
    virtual std::optional<Ballots> readTruncated(int tokens, const Job& job) = 0;
};

/// Its tokens are words, which it weighs by a fixed match score times their coverage.
std::unique_ptr<StreamReader> idealReader(const StreamSet& set, std::uint64_t seed);
/// It weighs each topic by the model's probability that the topic's first token comes next.
std::unique_ptr<StreamReader> modelReader(const StreamSet& set, const ReachRequest& request, const Job& job);

} // namespace ga
