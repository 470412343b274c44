#include "core/base/error.h"
#include "core/tokenizer/bytes.h"
#include "core/tokenizer/encoders/word_encoders.h"
#include "core/tokenizer/unicode.h"

#include <queue>
#include <span>
#include <unordered_set>
#include <utility>

namespace ga::text {
namespace {

std::uint64_t pairKey(std::uint32_t left, std::uint32_t right)
{
    return std::uint64_t{left} << 32 | right;
}

/// The two characters that meet where these tokens are joined.
std::uint64_t seamOf(std::string_view left, std::string_view right)
{
    std::size_t end = left.size();
    std::size_t start = 0;
    return pairKey(left.empty() ? 0 : previousCharacter(left, end),
                   right.empty() ? 0 : nextCharacter(right, start));
}

class Bpe {
public:
    Bpe(const Vocabulary& vocabulary, const std::vector<Merge>& merges, BpeOptions options);
    void operator()(Word word, TokenIds& ids) const;

private:
    struct Rule {
        std::uint32_t rank;
        std::int32_t merged;
    };

    std::int32_t required(std::string_view token) const;
    TokenIds characterIds(std::string_view word) const;
    void merge(std::span<const std::int32_t> characters, TokenIds& ids) const;

    const Vocabulary* m_vocabulary;
    BpeOptions m_options;
    std::unordered_map<std::uint64_t, Rule> m_rules;
    std::unordered_set<std::uint64_t> m_seams; ///< of every merge
};

Bpe::Bpe(const Vocabulary& vocabulary, const std::vector<Merge>& merges, BpeOptions options)
    : m_vocabulary(&vocabulary), m_options(std::move(options))
{
    m_rules.reserve(merges.size());
    std::uint32_t rank = 0;
    for (const auto& [left, right] : merges) {
        const std::string_view tail = right.substr(std::min(m_options.continuingPrefix.size(), right.size()));
        m_rules[pairKey(required(left), required(right))] = {rank++,
                                                             required(std::string(left).append(tail))};
        m_seams.insert(seamOf(left, right));
    }
}

std::int32_t Bpe::required(std::string_view token) const
{
    const std::optional<std::int32_t> id = m_vocabulary->find(token);
    if (!id)
        fail("the token {} is needed, but is not in the vocabulary", excerpt(token));
    return *id;
}

TokenIds Bpe::characterIds(std::string_view word) const
{
    TokenIds ids;
    ids.reserve(word.size());
    bool unknownWaits = false;
    const auto flushUnknown = [&] {
        if (std::exchange(unknownWaits, false))
            ids.push_back(required(*m_options.unknown));
    };
    std::string token;
    for (std::size_t at = 0; at < word.size();) {
        const std::size_t start = at;
        nextCharacter(word, at);
        token.clear();
        if (start > 0)
            token += m_options.continuingPrefix;
        token.append(word, start, at - start);
        if (at == word.size())
            token += m_options.endOfWordSuffix;

        if (const std::optional<std::int32_t> id = m_vocabulary->find(token)) {
            flushUnknown();
            ids.push_back(*id);
        } else if (!(m_options.byteFallback && appendByteTokens(token, *m_vocabulary, ids))) {
            if (!m_options.fuseUnknown)
                flushUnknown();
            unknownWaits = m_options.unknown.has_value();
        }
    }
    flushUnknown();
    return ids;
}

/// Applies the best-ranked merge, leftmost first, until none is left. A heap keeps this n log n.
void Bpe::merge(std::span<const std::int32_t> characters, TokenIds& ids) const
{
    constexpr std::int32_t gone = -1;
    struct Symbol {
        std::int32_t id, previous, next;
    };
    const auto count = static_cast<std::int32_t>(characters.size());
    std::vector<Symbol> symbols(count);
    for (std::int32_t at = 0; at < count; ++at)
        symbols[at] = {characters[at], at - 1, at + 1};

    const auto ruleAt = [&](std::int32_t at) -> const Rule* {
        if (at < 0 || symbols[at].id == gone || symbols[at].next == count)
            return nullptr;
        const auto found = m_rules.find(pairKey(symbols[at].id, symbols[symbols[at].next].id));
        return found == m_rules.end() ? nullptr : &found->second;
    };
    using Candidate = std::pair<std::uint64_t, std::int32_t>; // rank and position, then the merged token
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
    const auto offer = [&](std::int32_t at) {
        if (const Rule* rule = ruleAt(at))
            candidates.emplace(pairKey(rule->rank, at), rule->merged);
    };

    for (std::int32_t at = 0; at < count; ++at)
        offer(at);
    while (!candidates.empty()) {
        const auto [order, merged] = candidates.top();
        candidates.pop();
        const auto at = static_cast<std::int32_t>(order & UINT32_MAX);
        if (const Rule* rule = ruleAt(at); !rule || rule->merged != merged)
            continue;
        Symbol& left = symbols[at];
        symbols[left.next].id = gone;
        left.id = merged;
        left.next = symbols[left.next].next;
        if (left.next < count)
            symbols[left.next].previous = at;
        offer(left.previous);
        offer(at);
    }
    for (std::int32_t at = 0; at < count; at = symbols[at].next)
        ids.push_back(symbols[at].id);
}

void Bpe::operator()(Word word, TokenIds& ids) const
{
    if (const auto whole = m_options.ignoreMerges ? m_vocabulary->find(word.text) : std::nullopt) {
        ids.push_back(*whole);
        return;
    }
    // To Llama 2 and Gemma a whole text is one word. It is merged in short stretches, cut only between two
    // characters that no merge joins, which gives the same ids in linear time.
    constexpr std::size_t stretch = 64;
    const TokenIds characters = characterIds(word.text);
    const auto canCutAt = [&](std::size_t at) {
        return m_options.continuingPrefix.empty() &&
               !m_seams.contains(
                   seamOf(*m_vocabulary->token(characters[at - 1]), *m_vocabulary->token(characters[at])));
    };
    for (std::size_t start = 0, end = 0; start < characters.size(); start = end) {
        end = std::min(start + stretch, characters.size());
        while (end < characters.size() && !canCutAt(end))
            ++end;
        merge(std::span(characters).subspan(start, end - start), ids);
    }
}

} // namespace

Merge parseMerge(std::string_view line)
{
    const std::size_t space = line.find(' ');
    if (space == std::string_view::npos || space != line.rfind(' '))
        fail("the merge {} is not two tokens", excerpt(line));
    return {line.substr(0, space), line.substr(space + 1)};
}

WordEncoder bpeEncoder(const Vocabulary& vocabulary, const std::vector<Merge>& merges, BpeOptions options)
{
    return Bpe(vocabulary, merges, std::move(options));
}

} // namespace ga::text
