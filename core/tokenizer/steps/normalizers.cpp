#include "core/tokenizer/steps/normalizers.h"

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/tokenizer/steps/character_map.h"
#include "core/tokenizer/steps/pattern.h"

namespace ga::text {
namespace {

std::string without(std::string_view text, bool (*unwanted)(char32_t))
{
    std::string out;
    for (std::size_t at = 0; at < text.size();) {
        if (const char32_t character = nextCharacter(text, at); !unwanted(character))
            append(out, character);
    }
    return out;
}

std::string cleanForBert(std::string_view text, const BertCleaning& options)
{
    std::string out;
    for (std::size_t at = 0; at < text.size();) {
        const char32_t character = nextCharacter(text, at);
        const bool isLayout = character == '\t' || character == '\n' || character == '\r';
        if (options.cleanText && !isLayout && (isControl(character) || character == replacementCharacter))
            continue;
        const bool padded = options.spaceChinese && isChinese(character);
        out.append(padded ? 1 : 0, ' ');
        append(out, options.cleanText && isWhitespace(character) ? U' ' : character);
        out.append(padded ? 1 : 0, ' ');
    }
    return out;
}

Normalizer replacer(Pattern pattern, std::string content)
{
    return [pattern = std::move(pattern), content = std::move(content)](std::string_view text) {
        std::string out;
        std::size_t done = 0;
        pattern(text, [&](std::size_t start, std::size_t end) {
            out.append(text, done, start - done).append(content);
            done = end;
            checkGrowth(out.size(), text.size());
        });
        out.append(text, done);
        return out;
    };
}

Normalizer stripper(bool left, bool right)
{
    return [left, right](std::string_view text) {
        text = left ? withoutLeadingSpace(text) : text;
        return std::string(right ? withoutTrailingSpace(text) : text);
    };
}

Normalizer readNormalizerStep(const JsonView& step)
{
    const std::string type = step["type"].text();
    if (type == "NFC" || type == "NFD")
        return formNormalizer(type == "NFC" ? NormalForm::Nfc : NormalForm::Nfd);
    if (type == "NFKC" || type == "NFKD")
        return formNormalizer(type == "NFKC" ? NormalForm::Nfkc : NormalForm::Nfkd);
    if (type == "Lowercase")
        return lowercase;
    if (type == "StripAccents")
        return [](std::string_view text) { return without(text, isMark); };
    if (type == "Strip")
        return stripper(step["strip_left"].flag(), step["strip_right"].flag());
    if (type == "Replace")
        return replacer(readPattern(step["pattern"]), step["content"].text());
    if (type == "Prepend")
        return [start = step["prepend"].text()](std::string_view text) {
            return text.empty() ? std::string() : start + std::string(text);
        };
    if (type == "Precompiled")
        return readCharacterMap(step["precompiled_charsmap"]);
    if (type == "BertNormalizer") {
        const bool lower = step["lowercase"].flagOr(true);
        return bertNormalizer({.cleanText = step["clean_text"].flagOr(true),
                               .spaceChinese = step["handle_chinese_chars"].flagOr(true),
                               .stripAccents = step["strip_accents"].flagOr(lower),
                               .lowercase = lower});
    }
    refuseType(step);
}

} // namespace

Normalizer formNormalizer(NormalForm form)
{
    return [form](std::string_view text) { return normalForm(text, form); };
}

Normalizer bertNormalizer(BertCleaning options)
{
    return [options](std::string_view text) {
        std::string out = cleanForBert(text, options);
        if (options.stripAccents)
            out = without(normalForm(out, NormalForm::Nfd), isNonSpacingMark);
        return options.lowercase ? lowercase(out) : out;
    };
}

std::vector<Normalizer> readNormalizers(const JsonView& stage)
{
    std::vector<Normalizer> steps;
    for (const JsonView& step : stepsOf(stage, "normalizers"))
        steps.push_back(readNormalizerStep(step));
    return steps;
}

std::string normalize(std::string_view text, const std::vector<Normalizer>& steps)
{
    std::string out(text);
    for (const Normalizer& step : steps) {
        out = step(out);
        checkGrowth(out.size(), text.size());
    }
    return out;
}

void checkGrowth(std::size_t size, std::size_t original)
{
    if (size > limits::normalizerGrowth * (original + 1))
        fail("the normaliser grows the text past the limit of {} times its size", limits::normalizerGrowth);
}

} // namespace ga::text
