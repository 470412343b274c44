#include "core/tokenizer/steps/pre_tokenizers.h"

#include "core/base/json.h"
#include "core/tokenizer/bytes.h"
#include "core/tokenizer/unicode.h"

#include <algorithm>
#include <array>

namespace ga::text {
namespace {

constexpr std::string_view gpt2Words =
    R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";
constexpr std::string_view wordsAndSymbols = R"([\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]+|)"
                                             R"([^\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}\s]+)";

/// Whether two neighbouring stretches stay one word, given which of them are delimiters.
bool joins(Delimiter delimiter, bool left, bool right)
{
    return (delimiter == Delimiter::MergedWithPrevious && !left && right) ||
           (delimiter == Delimiter::MergedWithNext && left && !right) ||
           (delimiter == Delimiter::Contiguous && left == right);
}

void split(Word word, const Pattern& pattern, Delimiter delimiter, bool invert, const WordSink& sink)
{
    std::size_t wordStart = 0;
    std::size_t done = 0;
    bool afterDelimiter = false;
    const auto flush = [&] {
        if (done > wordStart && (!afterDelimiter || delimiter != Delimiter::Removed))
            sink(word.part(wordStart, done));
        wordStart = done;
    };
    const auto takeUpTo = [&](std::size_t end, bool isDelimiter) {
        if (!joins(delimiter, afterDelimiter, isDelimiter))
            flush();
        done = end;
        afterDelimiter = isDelimiter;
    };
    pattern(word.text, [&](std::size_t start, std::size_t end) {
        if (start > done)
            takeUpTo(start, invert);
        takeUpTo(end, !invert);
    });
    if (done < word.text.size())
        takeUpTo(word.text.size(), invert);
    flush();
}

void keepWhole(Word word, const WordSink& sink)
{
    sink(word);
}

Delimiter readDelimiter(const JsonView& behavior)
{
    constexpr std::array names{"Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"};
    const auto* found = std::ranges::find(names, behavior.textOr("Isolated"));
    if (found == names.end())
        behavior.reject("is " + toJsonText(behavior.raw()) + ", which is not supported");
    return static_cast<Delimiter>(found - names.begin());
}

PreTokenizer readMetaspace(const JsonView& step)
{
    const std::string mark = step["replacement"].text();
    std::size_t markEnd = 0;
    if (mark.empty() || (nextCharacter(mark, markEnd), markEnd != mark.size()))
        step["replacement"].reject("must be one character");
    const std::string scheme =
        step["add_prefix_space"].flagOr(true) ? step["prepend_scheme"].textOr("always") : "never";
    if (scheme != "always" && scheme != "first" && scheme != "never")
        step["prepend_scheme"].reject("must be always, first or never");
    const PreTokenizer next =
        step["split"].flagOr(true) ? splitter(literalPattern(mark), Delimiter::MergedWithNext) : keepWhole;

    return [mark, next, always = scheme == "always", first = scheme == "first"](Word word,
                                                                                const WordSink& sink) {
        const bool marked = word.text.starts_with(' ') || word.text.starts_with(mark);
        std::string text = !marked && (always || (first && word.first)) ? mark : "";
        for (const char byte : word.text) {
            if (byte == ' ')
                text += mark;
            else
                text += byte;
        }
        next({text, word.first}, sink);
    };
}

PreTokenizer readSplitStep(const JsonView& step)
{
    const std::string type = step["type"].text();
    if (type == "ByteLevel")
        return byteLevelSplitter(step["add_prefix_space"].flagOr(true), step["use_regex"].flagOr(true));
    if (type == "Metaspace")
        return readMetaspace(step);
    if (type == "Split")
        return splitter(readPattern(step["pattern"]), readDelimiter(step["behavior"]),
                        step["invert"].flagOr(false));
    if (type == "Digits")
        return splitter(characterPattern(isNumeric), step["individual_digits"].flagOr(false)
                                                         ? Delimiter::Isolated
                                                         : Delimiter::Contiguous);
    if (type == "Punctuation")
        return splitter(characterPattern(isPunctuation), readDelimiter(step["behavior"]));
    if (type == "WhitespaceSplit")
        return splitter(characterPattern(isWhitespace), Delimiter::Removed);
    if (type == "Whitespace")
        return splitter(regexPattern(wordsAndSymbols), Delimiter::Removed, true);
    if (type == "BertPreTokenizer")
        return bertSplitter();
    refuseType(step);
}

} // namespace

PreTokenizer splitter(Pattern pattern, Delimiter delimiter, bool invert)
{
    return [pattern = std::move(pattern), delimiter, invert](Word word, const WordSink& sink) {
        split(word, pattern, delimiter, invert, sink);
    };
}

PreTokenizer byteLevelSplitter(bool addPrefixSpace, bool split)
{
    const PreTokenizer next = split ? splitter(regexPattern(gpt2Words), Delimiter::Isolated) : keepWhole;
    return [addPrefixSpace, next](Word word, const WordSink& sink) {
        std::string spaced;
        if (addPrefixSpace && !word.text.starts_with(' '))
            word.text = spaced.append(" ").append(word.text);
        next(word, [&](Word part) { sink({toByteLevel(part.text), part.first}); });
    };
}

PreTokenizer bertSplitter()
{
    return [spaces = splitter(characterPattern(isWhitespace), Delimiter::Removed),
            marks = splitter(characterPattern(isPunctuation), Delimiter::Isolated)](
               Word word, const WordSink& sink) { spaces(word, [&](Word part) { marks(part, sink); }); };
}

std::vector<PreTokenizer> readPreTokenizers(const JsonView& stage)
{
    std::vector<PreTokenizer> steps;
    int rewrites = 0;
    for (const JsonView& step : stepsOf(stage, "pretokenizers")) {
        steps.push_back(readSplitStep(step));
        // Each of these lengthens the text, and a chain of them would do so without bound.
        const std::string type = step["type"].text();
        if ((type == "ByteLevel" || type == "Metaspace") && ++rewrites > 2)
            stage.reject("has more than two ByteLevel or Metaspace steps, which is not supported");
    }
    return steps;
}

} // namespace ga::text
