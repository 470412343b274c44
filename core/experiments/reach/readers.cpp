#include "core/experiments/reach/readers.h"

#include "core/base/error.h"
#include "core/model/model.h"
#include "core/source/model_source.h"
#include "core/tokenizer/tokenizer.h"
#include "core/tokenizer/unicode.h"

#include <algorithm>

namespace ga {
namespace {

class IdealReader : public StreamReader {
public:
    IdealReader(const StreamSet& set, std::uint64_t seed) : m_seed(seed)
    {
        for (const TicketStream& stream : set.streams) {
            const auto& words = m_words.emplace_back(wordsOf(stream.text, set.topics));
            const auto topic = std::ranges::find(words, stream.topic, &StreamWord::topic);
            m_extents.push_back({static_cast<int>(words.size()), static_cast<int>(words.end() - topic) - 1});
        }
    }

    Provenance provenance(const Job& /*job*/) override { return startProvenance(m_seed); }
    StreamExtent extent(int stream) const override { return m_extents[stream]; }

    Ballots read(const Coverage& coverage, const Job& job) override
    {
        Ballots ballots;
        for (const std::vector<StreamWord>& words : m_words) {
            job.check();
            std::vector<WeighedAnswer>& answers = ballots.emplace_back();
            auto distance = std::ssize(words);
            for (const StreamWord& word : words) {
                if (--distance < coverage.window || coverage.window == 0)
                    answers.push_back({word.topic, matchScore(word) * std::pow(coverage.decay, distance)});
            }
        }
        return ballots;
    }

    std::optional<Ballots> readTruncated(int /*tokens*/, const Job& /*job*/) override { return {}; }

private:
    static double matchScore(const StreamWord& word)
    {
        return word.topic != StreamWord::noTopic ? 1 : word.status ? 0.25 : 0.02;
    }

    std::uint64_t m_seed;
    std::vector<std::vector<StreamWord>> m_words;
    std::vector<StreamExtent> m_extents;
};

/// The token that each topic starts with when it follows another word.
TokenIds firstTokens(const StreamSet& set, const Tokenizer& tokenizer, std::vector<std::string>& notes)
{
    const std::string lead = "topic:";
    const TokenIds before = tokenizer.encode(lead);
    TokenIds firsts;
    int split = 0;
    for (const std::string& topic : set.topics) {
        const TokenIds ids = tokenizer.encode(formatted("{} {}", lead, topic));
        const auto first = std::ranges::mismatch(ids, before).in1;
        if (first == ids.end())
            fail("{}: the model has no token for the topic {}. Use another word.", set.description,
                 text::excerpt(topic));
        if (const auto same = std::ranges::find(firsts, *first); same != firsts.end())
            fail("{}: the topics {} and {} start with the same token in this model, so its answer cannot "
                 "tell them apart. Use streams with other topic words.",
                 set.description, text::excerpt(set.topics[same - firsts.begin()]), text::excerpt(topic));
        firsts.push_back(*first);
        split += ids.end() - first > 1 ? 1 : 0;
    }
    if (split > 0)
        notes.push_back(formatted(
            "This model splits {} of the {} topics into several tokens. Their first token stands for them.",
            split, set.topics.size()));
    return firsts;
}

class ModelReader : public StreamReader {
public:
    ModelReader(const StreamSet& set, const ReachRequest& request, ModelSource source, const Job& job)
        : m_source(std::move(source)), m_model(m_source.config(), m_source.tensors(job), request.engine),
          m_seed(request.seed)
    {
        const Tokenizer& tokenizer = m_source.tokenizer(job);
        m_prefix = tokenizer.prefix();
        m_topics = firstTokens(set, tokenizer, m_notes);
        for (const TicketStream& stream : set.streams) {
            job.check();
            const std::vector<StreamWord> words = wordsOf(stream.text, set.topics);
            const std::size_t end = std::ranges::find(words, stream.topic, &StreamWord::topic)->end;
            const auto upToTopic = std::ssize(tokenizer.encode(stream.text.substr(0, end)));
            const TokenIds& ids = m_ids.emplace_back(tokenizer.encode(stream.text));
            m_extents.push_back({static_cast<int>(m_prefix.size() + ids.size()),
                                 std::max(0, static_cast<int>(std::ssize(ids) - upToTopic))});
        }
        checkLength(set);
    }

    Provenance provenance(const Job& job) override
    {
        Provenance provenance = provenanceOf(m_model, m_source.identity(job), m_seed);
        std::ranges::copy(m_notes, std::back_inserter(provenance.notes));
        return provenance;
    }
    StreamExtent extent(int stream) const override { return m_extents[stream]; }

    Ballots read(const Coverage& coverage, const Job& job) override
    {
        return ask(coverage, std::numeric_limits<std::size_t>::max(), job);
    }

    std::optional<Ballots> readTruncated(int tokens, const Job& job) override { return ask({}, tokens, job); }

private:
    void checkLength(const StreamSet& set)
    {
        const ModelFacts& facts = m_model.facts();
        const auto longest = std::ranges::max_element(m_extents, {}, &StreamExtent::length);
        if (facts.contextLimit == 0 || longest->length <= facts.contextLimit)
            return;
        if (facts.position == PositionScheme::Learned)
            fail("{}: stream {} has {} tokens, and the model has only {} positions. Use shorter streams.",
                 set.description, longest - m_extents.begin() + 1, longest->length, facts.contextLimit);
        m_notes.push_back(formatted("Streams of up to {} tokens run past the model's training length of {}.",
                                    longest->length, facts.contextLimit));
    }

    /// Each prompt is what the tokenizer puts in front, and at most the last `tokens` of its stream.
    Ballots ask(const Coverage& coverage, std::size_t tokens, const Job& job)
    {
        std::vector<TokenIds> prompts(m_ids.size(), m_prefix);
        Intervention narrow = uniformWindow(m_model.facts(), coverage.window, coverage.keepSink);
        narrow.decay = coverage.decay;
        Pass pass;
        for (std::size_t index = 0; index < prompts.size(); ++index) {
            const auto kept = std::span(m_ids[index]).last(std::min(tokens, m_ids[index].size()));
            TokenIds& prompt = prompts[index];
            prompt.insert(prompt.end(), kept.begin(), kept.end());
            pass.sequences.push_back(
                {prompt, {}, {{static_cast<int>(prompt.size()) - 1, m_topics}}, &narrow});
        }
        Ballots ballots;
        for (const std::vector<NextToken>& nextTokens : m_model.run(pass, job)) {
            const std::vector<float>& logits = nextTokens[0].logits;
            const double top = std::ranges::max(logits);
            std::vector<WeighedAnswer>& answers = ballots.emplace_back();
            for (int topic = 0; topic < std::ssize(logits); ++topic)
                answers.push_back({topic, std::exp(logits[topic] - top)});
        }
        return ballots;
    }

    ModelSource m_source;
    Model m_model;
    std::uint64_t m_seed;
    std::vector<std::string> m_notes;
    TokenIds m_prefix;
    TokenIds m_topics;
    std::vector<TokenIds> m_ids;
    std::vector<StreamExtent> m_extents;
};

} // namespace

std::unique_ptr<StreamReader> idealReader(const StreamSet& set, std::uint64_t seed)
{
    return std::make_unique<IdealReader>(set, seed);
}

std::unique_ptr<StreamReader> modelReader(const StreamSet& set, const ReachRequest& request, const Job& job)
{
    ModelSource source(request.model, job);
    causalModelFacts(source);
    return std::make_unique<ModelReader>(set, request, std::move(source), job);
}

} // namespace ga
