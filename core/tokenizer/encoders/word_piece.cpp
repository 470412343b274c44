#include "core/base/error.h"
#include "core/tokenizer/encoders/word_encoders.h"
#include "core/tokenizer/trie.h"

#include <algorithm>

namespace ga::text {
namespace {

/// The tokens that start with `prefix`, without it.
Trie tokensAfter(std::string_view prefix, const Vocabulary& vocabulary)
{
    std::vector<Trie::Entry> entries;
    for (const auto& [token, id] : vocabulary.ids()) {
        if (token.starts_with(prefix))
            entries.push_back({std::string_view(token).substr(prefix.size()), id});
    }
    return Trie(std::move(entries));
}

} // namespace

WordEncoder wordPieceEncoder(const Vocabulary& vocabulary, const WordPieceOptions& options)
{
    const std::optional<std::int32_t> unknown = vocabulary.find(options.unknown);
    if (!unknown)
        fail("the token for unknown words is not in the vocabulary");
    return [starts = tokensAfter("", vocabulary), rests = tokensAfter(options.continuingPrefix, vocabulary),
            unknown = *unknown, longest = options.longestWord](Word word, TokenIds& ids) {
        const std::size_t before = ids.size();
        bool known =
            std::ranges::count_if(word.text, [](char byte) { return (byte & 0xC0) != 0x80; }) <= longest;
        for (std::size_t at = 0; known && at < word.text.size();) {
            const Trie::Match match = (at == 0 ? starts : rests).longestPrefix(word.text.substr(at));
            ids.push_back(match.value);
            at += match.length;
            known = match.length > 0;
        }
        if (!known) {
            ids.resize(before);
            ids.push_back(unknown);
        }
    };
}

} // namespace ga::text
