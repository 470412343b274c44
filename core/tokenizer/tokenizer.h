#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace ga {

using TokenIds = std::vector<std::int32_t>;

class Tokenizer {
public:
    virtual ~Tokenizer() = default;

    /// The ids of valid UTF-8 text, with no special tokens added.
    virtual TokenIds encode(std::string_view text) const = 0;
    /// What the tokenizer's template puts before a text (BOS, CLS) and after it (EOS, SEP).
    virtual const TokenIds& prefix() const = 0;
    virtual const TokenIds& suffix() const = 0;
    /// One past the highest id.
    virtual int size() const = 0;
    /// True for BOS, padding and the like, and for an id that no token has.
    virtual bool isSpecial(std::int32_t id) const = 0;
    /// Readable UTF-8 for each id, with its leading space, so that the pieces joined read as the text.
    /// A character that is split over several tokens goes to the first of them; the others get "".
    virtual std::vector<std::string> pieces(const TokenIds& ids) const = 0;
};

/// Reads tokenizer.json, or else tokenizer.model, vocab.json with merges.txt, or vocab.txt.
/// Fails if the folder has no usable tokenizer.
std::unique_ptr<Tokenizer> loadTokenizer(const std::filesystem::path& folder);

} // namespace ga
