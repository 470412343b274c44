#include "core/base/error.h"
#include "core/tokenizer/bytes.h"
#include "core/tokenizer/encoders/word_encoders.h"
#include "core/tokenizer/trie.h"
#include "core/tokenizer/unicode.h"

#include <algorithm>

namespace ga::text {
namespace {

class Unigram {
public:
    Unigram(const Vocabulary& vocabulary, UnigramOptions options);
    void operator()(Word word, TokenIds& ids) const;

private:
    /// The last token of the best path to some byte of a word.
    struct Step {
        double score = 0; ///< of the whole path
        std::uint32_t length = 0;
        std::int32_t id = 0;
    };

    std::vector<Step> bestSteps(std::string_view word) const;

    const Vocabulary* m_vocabulary;
    UnigramOptions m_options;
    Trie m_tokens;
    double m_unknownScore = 0;
};

Unigram::Unigram(const Vocabulary& vocabulary, UnigramOptions options)
    : m_vocabulary(&vocabulary), m_options(std::move(options))
{
    constexpr double unknownPenalty = 10;
    if (m_options.scores.empty())
        fail("the vocabulary is empty");
    m_unknownScore = std::ranges::min(m_options.scores) - unknownPenalty;
    std::vector<Trie::Entry> entries;
    for (const auto& [token, id] : vocabulary.ids())
        entries.push_back({token, id});
    m_tokens = Trie(std::move(entries));
}

/// The Viterbi search. Of paths with equal scores the first that is found stays.
std::vector<Unigram::Step> Unigram::bestSteps(std::string_view word) const
{
    std::vector<Step> best(word.size() + 1);
    for (std::size_t at = 0; at < word.size();) {
        const std::size_t start = at;
        nextCharacter(word, at);
        const auto improves = [&](std::size_t length, double score) {
            const Step& known = best[start + length];
            return known.length == 0 || best[start].score + score > known.score;
        };
        const auto take = [&](std::size_t length, double score, std::int32_t id) {
            best[start + length] = {best[start].score + score, static_cast<std::uint32_t>(length), id};
        };
        bool characterIsKnown = false;
        m_tokens.forEachPrefix(word.substr(start), [&](Trie::Match match) {
            if (improves(match.length, m_options.scores[match.value]))
                take(match.length, m_options.scores[match.value], match.value);
            characterIsKnown |= match.length == at - start;
        });
        if (characterIsKnown || !improves(at - start, m_unknownScore))
            continue;
        if (!m_options.unknown)
            fail("the text has a character outside the vocabulary, and there is no token for unknown ones");
        take(at - start, m_unknownScore, *m_options.unknown);
    }
    return best;
}

void Unigram::operator()(Word word, TokenIds& ids) const
{
    const std::vector<Step> best = bestSteps(word.text);
    const auto before = std::ssize(ids);
    for (std::size_t end = word.text.size(); end > 0;) {
        if (best[end].id != m_options.unknown) {
            ids.push_back(best[end].id);
            end -= best[end].length;
            continue;
        }
        const std::size_t runEnd = end;
        while (end > 0 && best[end].id == m_options.unknown)
            end -= best[end].length;
        const std::string_view run = word.text.substr(end, runEnd - end);
        const std::optional<std::int32_t> whole = m_vocabulary->find(run);
        TokenIds bytes;
        if (!whole && m_options.byteFallback && appendByteTokens(run, *m_vocabulary, bytes))
            ids.insert(ids.end(), bytes.rbegin(), bytes.rend());
        else
            ids.push_back(whole.value_or(*m_options.unknown));
    }
    std::reverse(ids.begin() + before, ids.end());
}

} // namespace

WordEncoder unigramEncoder(const Vocabulary& vocabulary, UnigramOptions options)
{
    return Unigram(vocabulary, std::move(options));
}

} // namespace ga::text
