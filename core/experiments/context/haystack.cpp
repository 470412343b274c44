#include "core/experiments/context/haystack.h"

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/corpus/chat/chat_writer.h"
#include "core/experiments/common/statistics.h"
#include "core/io/hash.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace ga {
namespace {

constexpr auto things = std::to_array<std::string_view>(
    {"anchor", "basket",  "candle", "dolphin", "engine",  "falcon", "glacier", "hammer", "island", "jacket",
     "kettle", "lantern", "meadow", "needle",  "orchard", "pillow", "rabbit",  "saddle", "tunnel", "violin"});

/// 0 … count − 1 in a random order.
std::vector<int> shuffled(int count, Random& random)
{
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    for (int last = count - 1; last > 0; --last)
        std::swap(order[last], order[random.below(last + 1)]);
    return order;
}

template <typename Visit>
void forEachAnswerToken(const Haystack& haystack, const Visit& visit)
{
    for (const auto* questions : {&haystack.lookups, &haystack.copies}) {
        for (const Haystack::Question& question : *questions) {
            for (int token = 0; token < question.tokens; ++token)
                visit(Tap{question.answer + token - 1, question.source + token});
        }
    }
}

} // namespace

Haystacks::Haystacks(const InputRequest& input, bool useTemplate, int longest, const ModelFacts& model,
                     ModelSource& source, std::vector<std::string>& notes, const Job& job)
    : m_tokenizer(source.textFormat(job).tokenizer), m_vocabulary(model.vocabulary)
{
    // As much is read for any usual length, so that a longer run has the same short haystacks.
    constexpr int usualText = 1 << 18;
    RunningText text = runningText(input, std::max(usualText, longest), model, source, notes, job);
    m_text = std::move(text.input);
    const TextFormat& format = source.textFormat(job);
    if (useTemplate && !(format.chatTemplate.empty() && format.templateObstacle.empty()))
        frameAsChat(format);
    if (std::ranges::mismatch(text.prefix, m_opening).in1 != text.prefix.end())
        m_opening.insert(m_opening.begin(), text.prefix.begin(), text.prefix.end());
    constexpr int draws = 4096;
    std::vector<std::string> unused;
    m_ordinary = sequencesFor({.kind = InputKind::Random,
                               .length = Haystack::passageTokens,
                               .sequences = draws,
                               .seed = ~input.seed},
                              model, source, unused, job)
                     .ids;
}

void Haystacks::frameAsChat(const TextFormat& format)
try {
    constexpr std::string_view textMark = "GAMMAATLASTEXT";
    constexpr std::string_view answerMark = "GAMMAATLASANSWER";
    const std::string asked =
        formatted("Secret codes are hidden in this text.\n\n{}\n\nWhat are the secret codes?", textMark);
    const std::string chat = ChatWriter(format).write({json::object{
        {"messages", json::array{json::object{{"role", "user"}, {"content", asked}},
                                 json::object{{"role", "assistant"}, {"content", answerMark}}}}}});
    const std::size_t text = chat.find(textMark);
    const std::size_t answer = chat.find(answerMark, text);
    if (answer == std::string::npos)
        fail("the model's chat template does not write a question and then its answer.");
    m_opening = m_tokenizer->encode(chat.substr(0, text));
    m_request = m_tokenizer->encode(chat.substr(text + textMark.size(), answer - text - textMark.size()));
} catch (const Error& problem) {
    fail({Remedy::Setting::Template, "the questions as plain text"}, "{}", problem.cause());
}

/// The answer is found within the whole sentence, as some tokenizers treat the start of a text apart.
Haystacks::Needle Haystacks::fact(std::string_view name, int code) const
{
    const std::string cue = formatted("\nThe secret code of the {} is", name);
    Needle needle{m_tokenizer->encode(formatted("{} {}.", cue, code))};
    const auto shared = [&](const std::string& start) {
        const TokenIds ids = m_tokenizer->encode(start);
        return static_cast<int>(std::ranges::mismatch(ids, needle.ids).in1 - ids.begin());
    };
    needle.first = shared(cue);
    needle.end = shared(formatted("{} {}", cue, code));
    if (needle.end <= needle.first || std::ranges::max(needle.ids) >= m_vocabulary)
        fail(
            "the model's tokenizer cannot write the facts that it would be asked for, which are in English.");
    return needle;
}

int Haystacks::shortest() const
{
    constexpr std::size_t usual = 512;
    constexpr std::size_t digits = 6; // each may be a token, and so may the space before them
    std::size_t longestFact = 0;
    for (const std::string_view name : things)
        longestFact = std::max(longestFact, fact(name, 1).first + digits + 1);
    const std::size_t needles =
        Haystack::facts * longestFact + std::size_t{Haystack::passages} * Haystack::passageTokens;
    return static_cast<int>(std::bit_ceil(
        std::max(usual, m_opening.size() + m_request.size() + 2 * needles + Haystack::lossTokens)));
}

std::string Haystacks::digest() const
{
    Hash hash;
    hash.add(formatted("{} {}", m_text.digest, m_text.seed));
    for (const TokenIds& ids : {m_opening, m_request, make(shortest(), 0).ids}) {
        for (const std::int32_t id : ids)
            hash.add(formatted(" {}", id));
        hash.add(";");
    }
    return hash.hex();
}

Haystack Haystacks::make(int length, int index) const
{
    Random random(Random(m_text.seed).next() + index);
    const int end = random.below(m_text.length);
    const std::vector<int> names = shuffled(things.size(), random);
    // Each depth has a fact, a passage and a fact.
    std::vector<Needle> needles;
    const auto isPassage = [](std::size_t place) { return place % 3 == 1; };
    int room = length - static_cast<int>(m_opening.size() + m_request.size());
    while (needles.size() < Haystack::facts + Haystack::passages) {
        Needle needle{{}, Haystack::passageTokens - Haystack::copiedTokens, Haystack::passageTokens};
        if (isPassage(needles.size())) {
            while (needle.ids.size() < Haystack::passageTokens)
                needle.ids.push_back(m_ordinary[random.below(static_cast<int>(m_ordinary.size()))]);
        } else {
            needle = fact(things[names[needles.size()]], 10'000 + random.below(90'000));
        }
        room -= 2 * static_cast<int>(needle.ids.size());
        needles.push_back(std::move(needle));
    }
    if (room < Haystack::lossTokens || room > m_text.length)
        fail("a haystack of {} tokens cannot be made of this text.", length);

    Haystack haystack{m_opening};
    TokenIds& ids = haystack.ids;
    const auto append = [&](const TokenIds& more) {
        ids.insert(ids.end(), more.begin(), more.end());
        return static_cast<int>(ids.size() - more.size());
    };
    int used = 0;
    // The text's start follows its end, so that a haystack can lie anywhere in it.
    const auto fillTo = [&](int count) {
        for (; used < count; ++used)
            ids.push_back(m_text.ids[(end - room + used + m_text.length) % m_text.length]);
    };
    std::vector<Haystack::Question> questions;
    for (const Needle& needle : needles) {
        const double depth =
            (static_cast<double>(questions.size()) + 0.5) / static_cast<double>(needles.size());
        fillTo(static_cast<int>(depth * (room - Haystack::lossTokens)));
        questions.push_back({append(needle.ids) + needle.first, 0, needle.end - needle.first});
    }
    fillTo(room);
    haystack.plainText = static_cast<int>(ids.size()) - Haystack::lossTokens;
    append(m_request);
    std::vector<int> order = shuffled(static_cast<int>(needles.size()), random);
    std::ranges::stable_sort(order, {}, isPassage);
    for (const int place : order)
        questions[place].answer = append(needles[place].ids) + needles[place].first;
    for (std::size_t place = 0; place < questions.size(); ++place)
        (isPassage(place) ? haystack.copies : haystack.lookups).push_back(questions[place]);
    return haystack;
}

Sequence sequenceOf(const Haystack& haystack, bool readsHeads)
{
    Sequence sequence{haystack.ids};
    for (int token = haystack.plainText; token < haystack.plainText + Haystack::lossTokens; ++token)
        sequence.logitRequests.push_back({token - 1, {haystack.ids[token]}});
    forEachAnswerToken(haystack, [&](Tap tap) {
        sequence.logitRequests.push_back({tap.query});
        if (readsHeads)
            sequence.taps.push_back(tap);
    });
    std::ranges::sort(sequence.taps, {}, &Tap::query);
    return sequence;
}

Trial scoreOf(const Haystack& haystack, std::span<const NextToken> answers)
{
    Trial trial;
    for (const NextToken& answer : answers.first(Haystack::lossTokens))
        trial.loss -= logProbability(answer) / Haystack::lossTokens;
    const NextToken* next = &answers[Haystack::lossTokens];
    const auto rightIn = [&](const Haystack::Question& question) {
        int right = 0;
        for (int token = 0; token < question.tokens; ++token)
            right += next++->likeliest == haystack.ids[question.answer + token] ? 1 : 0;
        return right;
    };
    for (const Haystack::Question& question : haystack.lookups)
        trial.lookups.push_back(rightIn(question) == question.tokens ? 1 : 0);
    for (const Haystack::Question& question : haystack.copies)
        trial.copies.push_back(1.0 * rightIn(question) / question.tokens);
    return trial;
}

} // namespace ga
