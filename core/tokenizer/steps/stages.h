#pragma once

#include "core/tokenizer/tokenizer.h"

#include <functional>

namespace ga {
class JsonView;
}

/// Text becomes ids in four stages: added tokens are cut out, the rest is normalised, that is split into
/// words, and each word is encoded. An Error from a stage gives only the cause; the caller names the file.
namespace ga::text {

struct Word {
    std::string_view text;
    bool first = false; ///< it starts the whole text, which some tokenizers mark with a space

    Word part(std::size_t start, std::size_t end) const
    {
        return {text.substr(start, end - start), first && start == 0};
    }
};

using Normalizer = std::function<std::string(std::string_view)>;
using WordSink = std::function<void(Word)>;
/// Never passes on an empty word.
using PreTokenizer = std::function<void(Word, const WordSink&)>;
/// Appends a word's ids.
using WordEncoder = std::function<void(Word, TokenIds&)>;

/// The steps of a stage of tokenizer.json, with each "Sequence" opened at its member `listKey`.
std::vector<JsonView> stepsOf(const JsonView& stage, std::string_view listKey);
/// Refuses a step by the name of its type.
[[noreturn]] void refuseType(const JsonView& step);

} // namespace ga::text
