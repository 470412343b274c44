#pragma once

#include "core/tokenizer/steps/pattern.h"
#include "core/tokenizer/steps/stages.h"

namespace ga::text {

/// What becomes of a pattern's matches when a text is split at them.
enum class Delimiter { Removed, Isolated, MergedWithPrevious, MergedWithNext, Contiguous };

/// With `invert`, the delimiters are what lies between the matches.
PreTokenizer splitter(Pattern pattern, Delimiter delimiter, bool invert = false);
/// Spells each word in GPT-2's alphabet of bytes, after splitting as GPT-2 does if `split` is set.
PreTokenizer byteLevelSplitter(bool addPrefixSpace, bool split);
/// Splits at whitespace and around punctuation.
PreTokenizer bertSplitter();

/// Reads the "pre_tokenizer" of tokenizer.json.
std::vector<PreTokenizer> readPreTokenizers(const JsonView& stage);

} // namespace ga::text
