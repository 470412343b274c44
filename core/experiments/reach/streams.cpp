#include "core/experiments/reach/streams.h"

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/base/random.h"
#include "core/experiments/common/provenance.h"
#include "core/io/files.h"
#include "core/tokenizer/unicode.h"

#include <algorithm>
#include <array>

namespace ga {
namespace {

// Their initials differ, so that even a tokenizer that splits them starts each with another token.
constexpr std::array<std::string_view, 8> builtInTopics{"billing",      "delivery", "printing",  "warranty",
                                                        "installation", "security", "licensing", "accounts"};
constexpr std::array<std::string_view, 8> statusWords{"open",    "pending",  "assigned", "escalated",
                                                      "waiting", "resolved", "closed",   "reopened"};
constexpr std::array<std::string_view, 24> fillerSentences{
    "Noted.",
    "Thanks.",
    "Still pending.",
    "Reminder sent.",
    "Marked as open.",
    "No reply yet.",
    "It was escalated today.",
    "The customer called again.",
    "We are still waiting.",
    "A screenshot was attached.",
    "The case was briefly closed.",
    "An agent read the history.",
    "It was reopened on Monday.",
    "The night shift took over.",
    "The case is assigned to Dana.",
    "We asked for a few details.",
    "Nothing has been resolved so far.",
    "A colleague tried the same steps.",
    "The customer answered late in the evening.",
    "A review by the manager is pending.",
    "We promised an update before the weekend.",
    "The queue was long, so it stayed open.",
    "Two earlier messages were merged into this thread.",
    "A call was booked for the next morning."};
constexpr int distractorWords = 4;
/// At most this many words lie between a distractor and the question.
constexpr int distractorGap = 8;

/// Whole sentences of exactly `words` words, each with a space in front.
std::string filler(int words, Random& random)
{
    std::string text;
    while (words > 0) {
        const std::string_view sentence = fillerSentences[random.below(fillerSentences.size())];
        if (const auto length = static_cast<int>(std::ranges::count(sentence, ' ')) + 1; length <= words) {
            text.append(" ").append(sentence);
            words -= length;
        }
    }
    return text;
}

TicketStream ticket(int topic, int words, bool distracted, Random& random)
{
    constexpr int topics = builtInTopics.size();
    std::string text = formatted("Support ticket topic: {}.", builtInTopics[topic]);
    if (distracted) {
        const int gap = random.below(std::min(distractorGap, words - distractorWords) + 1);
        text += filler(words - distractorWords - gap, random);
        text += formatted(" Unrelated ticket topic: {}.",
                          builtInTopics[(topic + 1 + random.below(topics - 1)) % topics]);
        words = gap;
    }
    return {text + filler(words, random) + " Original ticket topic:", topic};
}

/// Takes the first word off `text`, and returns it without the punctuation around it.
std::string_view takeWord(std::string_view& text)
{
    std::size_t first = std::string_view::npos;
    std::size_t end = 0;
    std::size_t at = 0;
    while (at < text.size()) {
        const std::size_t start = at;
        const char32_t character = text::nextCharacter(text, at);
        if (text::isWhitespace(character))
            break;
        if (!text::isPunctuation(character)) {
            first = std::min(first, start);
            end = at;
        }
    }
    const std::string_view word = end > 0 ? text.substr(first, end - first) : text.substr(0, 0);
    text = text::withoutLeadingSpace(text.substr(at));
    return word;
}

/// The index of the topic that `field` names, which is added if it is new.
int topicOf(const JsonView& field, std::vector<std::string>& topics)
{
    const std::string given = field.text();
    std::string_view rest = text::withoutLeadingSpace(given);
    const std::string_view word = takeWord(rest);
    if (word.empty() || !rest.empty() || word.size() > limits::tokenBytes)
        field.reject(formatted("is {}, but must be one word", text::excerpt(given)));
    if (const int known = wordsOf(word, topics)[0].topic; known != StreamWord::noTopic)
        return known;
    if (topics.size() == limits::experimentSettings)
        field.reject(formatted("brings the topics past the limit of {}", limits::experimentSettings));
    topics.emplace_back(word);
    return static_cast<int>(topics.size()) - 1;
}

/// The member of that name in any letter case.
JsonView fieldNamed(const JsonView& record, std::string_view name)
{
    for (const auto& [key, value] : record.object()) {
        if (text::lowercase(key) == name)
            return record[key];
    }
    return record[name];
}

TicketStream streamOf(const JsonView& record, std::vector<std::string>& topics)
{
    const std::string given = fieldNamed(record, "text").text();
    const std::string_view text = text::withoutTrailingSpace(text::withoutLeadingSpace(given));
    const auto mentioned = [&](const JsonView& field) {
        const int topic = topicOf(field, topics);
        const std::vector<StreamWord> words = wordsOf(text, topics);
        if (std::ranges::find(words, topic, &StreamWord::topic) == words.end())
            field.reject(formatted("is {}, which is not a word of the text", text::excerpt(topics[topic])));
        return topic;
    };
    const int topic = mentioned(fieldNamed(record, "topic"));
    const JsonView distractor = fieldNamed(record, "distractor");
    if (!distractor.textOr("").empty() && mentioned(distractor) == topic)
        distractor.reject("must differ from the topic");
    return {std::string(text), topic};
}

} // namespace

StreamSet generateStreams(const StreamOptions& options, std::uint64_t seed)
{
    const std::vector<int> fillers =
        checkedSettings(options.fillers, "filler length", distractorWords, limits::sequenceLength / 2);
    if (fillers.empty())
        fail("streams need at least one filler length.");
    if (options.count < 1 || options.count > limits::sequences)
        fail("{} streams cannot be made. Choose from 1 to {}.", options.count, limits::sequences);
    if (std::int64_t{options.count} * fillers.back() > limits::streamWords)
        fail("{} streams of up to {} words are past the limit of {} words. Use fewer or shorter ones.",
             options.count, fillers.back(), limits::streamWords);
    if (!(options.distractorShare >= 0 && options.distractorShare <= 1))
        fail("the share of streams with a distractor must be from 0 to 1.");

    StreamSet set{"generated support tickets (model-written)", {builtInTopics.begin(), builtInTopics.end()}};
    Random random(seed);
    const auto lengths = static_cast<int>(fillers.size());
    const auto distractorsIn = [&](int streams) { return std::lround(options.distractorShare * streams); };
    for (int length = 0; length < lengths; ++length) {
        const int first = options.count * length / lengths;
        const int end = options.count * (length + 1) / lengths;
        auto distractors = distractorsIn(end) - distractorsIn(first);
        for (int index = first; index < end; ++index) {
            const bool distracted = random.below(end - index) < distractors;
            distractors -= distracted ? 1 : 0;
            const int topic = index % static_cast<int>(builtInTopics.size());
            set.streams.push_back(ticket(topic, fillers[length], distracted, random));
        }
    }
    return set;
}

StreamSet readStreams(const std::filesystem::path& file)
{
    const std::string content = readText(file, limits::experimentBytes);
    StreamSet set{file.filename().string()};
    std::string_view rest = content;
    for (int number = 1; !rest.empty(); ++number) {
        const std::string_view line = text::withoutLeadingSpace(text::takeLine(rest));
        if (line.empty())
            continue;
        const std::string source = formatted("{}, line {}", file.string(), number);
        if (!line.starts_with('{') || !text::withoutTrailingSpace(line).ends_with('}'))
            fail("{}: this is not a JSON object. Write each stream on one line, with \"text\" and \"topic\".",
                 source);
        if (set.streams.size() == limits::sequences)
            fail("{}: the streams are past the limit of {}. Give a part of them.", source, limits::sequences);
        const json::value record = parseJson(line, source);
        set.streams.push_back(streamOf(JsonView(record, source), set.topics));
    }
    if (set.topics.size() < 2)
        fail("{}: the streams must name at least two topics, or there is nothing to choose between.",
             file.string());
    return set;
}

std::string streamsJsonLines(const StreamSet& set)
{
    std::string lines;
    for (const TicketStream& stream : set.streams) {
        json::object record{{"text", stream.text}, {"topic", set.topics[stream.topic]}};
        for (const StreamWord& word : wordsOf(stream.text, set.topics)) {
            if (word.topic != StreamWord::noTopic && word.topic != stream.topic)
                record["distractor"] = set.topics[word.topic];
        }
        lines += toJsonText(record) + '\n';
    }
    return lines;
}

std::vector<StreamWord> wordsOf(std::string_view text, std::span<const std::string> topics)
{
    std::vector<std::string> folded(topics.size());
    std::ranges::transform(topics, folded.begin(), text::lowercase);
    std::vector<StreamWord> words;
    for (std::string_view rest = text::withoutLeadingSpace(text); !rest.empty();) {
        const std::string_view written = takeWord(rest);
        const std::string word = text::lowercase(written);
        const auto topic = std::ranges::find(folded, word);
        words.push_back(
            {.topic = topic == folded.end() ? StreamWord::noTopic : static_cast<int>(topic - folded.begin()),
             .status = std::ranges::find(statusWords, word) != statusWords.end(),
             .end = static_cast<std::size_t>(written.end() - text.begin())});
    }
    return words;
}

} // namespace ga
