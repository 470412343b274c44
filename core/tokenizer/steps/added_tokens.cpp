#include "core/tokenizer/steps/added_tokens.h"

#include "core/base/format.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/tokenizer/steps/pattern.h"
#include "core/tokenizer/unicode.h"

namespace ga::text {
namespace {

bool touchesWord(std::string_view text, std::size_t start, std::size_t end)
{
    static const Pattern wordCharacter = regexPattern(R"([\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}])");
    std::string neighbours;
    if (start > 0)
        append(neighbours, previousCharacter(text, start));
    if (end < text.size())
        append(neighbours, nextCharacter(text, end));
    bool touches = false;
    wordCharacter(neighbours, [&](std::size_t, std::size_t) { touches = true; });
    return touches;
}

} // namespace

AddedToken readAddedToken(const JsonView& token, bool specialByDefault)
{
    const bool isPlain = token.raw().is_string();
    const auto option = [&](std::string_view key, bool fallback) {
        return isPlain ? fallback : token[key].flagOr(fallback);
    };
    const bool special = option("special", specialByDefault);
    AddedToken added{.content = isPlain ? token.text() : token["content"].text(),
                     .special = special,
                     .normalized = option("normalized", !special),
                     .singleWord = option("single_word", false),
                     .leftStrip = option("lstrip", false),
                     .rightStrip = option("rstrip", false)};
    if (added.content.size() > limits::tokenBytes)
        token.reject(formatted("is past the limit of {} bytes", limits::tokenBytes));
    return added;
}

AddedTokenFinder::AddedTokenFinder(std::vector<AddedToken> tokens) : m_tokens(std::move(tokens))
{
    std::vector<Trie::Entry> entries;
    entries.reserve(m_tokens.size());
    for (const AddedToken& token : m_tokens)
        entries.push_back({token.content, static_cast<std::int32_t>(entries.size())});
    m_contents = Trie(std::move(entries));
}

void AddedTokenFinder::split(Word text, TokenIds& ids, const WordSink& between) const
{
    const std::string_view all = text.text;
    std::size_t done = 0;
    for (std::size_t at = 0; !m_tokens.empty() && at < all.size();) {
        const Trie::Match match = m_contents.longestPrefix(all.substr(at));
        std::size_t start = at;
        at += std::max<std::size_t>(match.length, 1);
        if (match.length == 0)
            continue;
        const AddedToken& token = m_tokens[match.value];
        if (token.singleWord && touchesWord(all, start, at))
            continue;
        if (token.leftStrip && start > done)
            start = done + withoutTrailingSpace(all.substr(done, start - done)).size();
        if (start > done)
            between(text.part(done, start));
        ids.push_back(token.id);
        // As in the tokenizers library, the search goes on inside the whitespace that a token has taken.
        done =
            token.rightStrip ? all.size() - withoutLeadingSpace(all.substr(std::max(at, done))).size() : at;
    }
    if (done < all.size())
        between(text.part(done, all.size()));
}

} // namespace ga::text
