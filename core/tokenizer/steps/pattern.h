#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace ga {
class JsonView;
}

namespace ga::text {

using MatchSink = std::function<void(std::size_t start, std::size_t end)>;
/// Reports its matches in valid UTF-8 text, from left to right and without overlap.
using Pattern = std::function<void(std::string_view text, const MatchSink& sink)>;

Pattern literalPattern(std::string literal);
/// Each character that passes `test` is a match of its own.
Pattern characterPattern(bool (*test)(char32_t));
/// A regular expression in Oniguruma's syntax, which tokenizer.json uses. Syntax that PCRE2 would read
/// otherwise is refused, and a search fails once its work is out of proportion to the text.
Pattern regexPattern(std::string_view expression);
/// Reads {"String": …} or {"Regex": …}.
Pattern readPattern(const JsonView& pattern);

} // namespace ga::text
