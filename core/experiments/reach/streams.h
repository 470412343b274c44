#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// The texts of the reach experiment. Each names its topic early, and ends by asking for it.
namespace ga {

struct TicketStream {
    std::string text;
    int topic = 0; ///< an index into the set's topics
};

struct StreamSet {
    std::string description;
    std::vector<std::string> topics; ///< one word each
    std::vector<TicketStream> streams;
};

struct StreamOptions {
    int count = 240;
    /// Words between the first sentence and the question, a distractor's sentence included. Each length gets
    /// an equal part of the streams, of the topics and of the distractors.
    std::vector<int> fillers{4, 8, 20, 44, 92, 140};
    double distractorShare = 0.35;
};

StreamSet generateStreams(const StreamOptions& options, std::uint64_t seed);

/// Reads JSON Lines with "text", "topic" and perhaps "distractor". The topics are all that those two name.
StreamSet readStreams(const std::filesystem::path& file);
/// What readStreams() reads.
std::string streamsJsonLines(const StreamSet& set);

struct StreamWord {
    static constexpr int noTopic = -1;

    int topic = noTopic;
    bool status = false; ///< "pending", "closed" and the like
    std::size_t end = 0; ///< in the text, before any punctuation that follows
};

/// The words of a text, which are what white space separates. Letter case and the punctuation around a word
/// do not count.
std::vector<StreamWord> wordsOf(std::string_view text, std::span<const std::string> topics);

} // namespace ga
