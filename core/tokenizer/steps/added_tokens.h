#pragma once

#include "core/tokenizer/steps/stages.h"
#include "core/tokenizer/trie.h"

namespace ga::text {

/// A token that is found in the text as it stands, before the text is split into words.
struct AddedToken {
    std::string content;
    std::int32_t id = 0;
    bool special = false;
    bool normalized = false; ///< it is looked for after normalisation
    bool singleWord = false; ///< it does not count inside a word
    bool leftStrip = false;  ///< it takes the whitespace before it
    bool rightStrip = false;
};

/// Reads a string, or an object with "content" and options. The id is left to the caller.
AddedToken readAddedToken(const JsonView& token, bool specialByDefault);

class AddedTokenFinder {
public:
    explicit AddedTokenFinder(std::vector<AddedToken> tokens = {});

    /// Appends the id of each token in `text`, leftmost and longest first, and hands what lies between them
    /// to `between`, in order.
    void split(Word text, TokenIds& ids, const WordSink& between) const;

private:
    std::vector<AddedToken> m_tokens;
    Trie m_contents; ///< gives indices into m_tokens
};

} // namespace ga::text
