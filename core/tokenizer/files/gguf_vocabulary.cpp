#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/plugin.h"
#include "core/checkpoint/gguf/gguf.h"
#include "core/tokenizer/bytes.h"
#include "core/tokenizer/files/llama_plugin.h"
#include "core/tokenizer/text_format.h"
#include "core/tokenizer/unicode.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>
#include <utility>

namespace ga {
namespace {

enum TokenType : std::int32_t { Normal = 1, Unused = 5, Byte = 6 };

std::string keyOf(std::string_view name)
{
    return formatted("tokenizer.ggml.{}", name);
}

// The long lists are read without a JsonView for each entry, which would take most of the time.

std::vector<std::string> textsOf(const JsonView& list)
{
    std::vector<std::string> texts;
    for (const json::value& item : list.array()) {
        if (!item.is_string() || item.get_string().size() > limits::tokenBytes)
            list.reject(formatted("must hold texts within the limit of {} bytes", limits::tokenBytes));
        texts.emplace_back(item.get_string().c_str()); // llama.cpp reads no further than a zero
    }
    return texts;
}

template <typename Number>
std::vector<Number> numbersOf(const JsonView& list, std::size_t count, Number fallback)
{
    std::vector<Number> numbers(count, fallback);
    for (std::size_t index = 0; list && index < count; ++index) {
        const json::value* item = list.array().if_contains(index);
        if (!item || !item->is_number() || std::isnan(item->to_number<double>()))
            list.reject("must have a number for each token");
        numbers[index] = static_cast<Number>(std::clamp(item->to_number<double>(), -2e9, 2e9));
    }
    return numbers;
}

/// llama.cpp aborts on a token that comes twice, and on a byte token that is not one.
void mendTokens(GgufVocabulary& vocabulary, bool hasByteTokens)
{
    std::unordered_set<std::string_view> seen;
    for (std::size_t id = vocabulary.tokens.size(); id-- > 0;) {
        std::string& token = vocabulary.tokens[id];
        std::int32_t& type = vocabulary.types[id];
        for (int attempt = 0; token.empty() || !text::isValidUtf8(token) || !seen.insert(token).second;
             ++attempt) {
            token = formatted("[unused {}.{}]", id, attempt);
            type = Unused;
        }
        if (type == Byte && !(hasByteTokens && text::fromByteToken(token)))
            type = Normal;
    }
}

/// Files from before 2024, and some of Ollama's, do not say how BPE splits its text.
std::string assumedSplitting(const Gguf& gguf, const std::vector<std::string>& tokens)
{
    const std::string architecture = gguf["general.architecture"].textOr("");
    if (std::ranges::count(tokens, "<|begin_of_text|>") > 0)
        return "llama-bpe";
    if (architecture.starts_with("qwen"))
        return architecture.starts_with("qwen35") ? "qwen35" : "qwen2";
    for (const auto& [family, rule] :
         {std::pair("mistral3", "tekken"), {"gpt-oss", "gpt-4o"}, {"lfm2", "lfm2"}, {"olmo2", "dbrx"}}) {
        if (architecture == family)
            return rule;
    }
    return architecture == "starcoder2"                          ? "starcoder"
           : architecture == "falcon" || architecture == "bloom" ? architecture
                                                                 : "gpt-2";
}

std::string characterMapOf(const JsonView& list)
{
    std::string bytes;
    for (const std::int32_t byte : numbersOf<std::int32_t>(list, list.array().size(), 0))
        bytes += static_cast<char>(byte);
    // Its trie's size in bytes comes first, and its replacements each end in a zero.
    std::uint32_t trieBytes = 0;
    bytes.copy(reinterpret_cast<char*>(&trieBytes), sizeof trieBytes);
    if (!bytes.empty() && (bytes.size() <= sizeof trieBytes + std::uint64_t{trieBytes} || bytes.back() != 0))
        list.reject("is damaged");
    return bytes;
}

GgufVocabulary checkedVocabulary(const Gguf& gguf, std::vector<std::string>& notes)
{
    const JsonView model = gguf[keyOf("model")];
    const std::string kind = model.text();
    if (kind != "llama" && kind != "gpt2" && kind != "bert" && kind != "t5" && kind != "gemma4")
        fail({Remedy::Setting::Tokenizer, "the original model"}, "{}: {} is {}, which is not supported.",
             gguf.name, keyOf("model"), text::excerpt(kind));
    GgufVocabulary vocabulary{.file = gguf.name, .tokens = textsOf(gguf[keyOf("tokens")])};
    const std::size_t size = vocabulary.tokens.size();
    if (size == 0)
        gguf[keyOf("tokens")].reject("is empty");
    vocabulary.types = numbersOf<std::int32_t>(gguf[keyOf("token_type")], size, Normal);
    vocabulary.scores = numbersOf<float>(gguf[keyOf("scores")], size, 0);
    mendTokens(vocabulary, kind == "llama" || kind == "t5");

    vocabulary.texts = {{keyOf("model"), kind}, {"general.name", gguf["general.name"].textOr("")}};
    if (kind == "gpt2" || kind == "gemma4")
        vocabulary.merges = textsOf(gguf[keyOf("merges")]);
    if (kind == "gpt2") {
        std::string& splitting = vocabulary.texts[keyOf("pre")] = gguf[keyOf("pre")].textOr("default");
        if (splitting == "default") {
            splitting = assumedSplitting(gguf, vocabulary.tokens);
            notes.push_back(formatted("The GGUF file does not say how its tokenizer splits text, so "
                                      "llama.cpp's rule \"{}\" was assumed.",
                                      splitting));
        }
    }
    if (const JsonView map = gguf[keyOf("precompiled_charsmap")]; map && kind == "t5")
        vocabulary.characterMap = characterMapOf(map);
    for (const char* name : {"add_bos_token", "add_eos_token", "add_sep_token", "add_space_prefix",
                             "remove_extra_whitespaces"}) {
        if (const JsonView flag = gguf[keyOf(name)])
            vocabulary.flags[keyOf(name)] = flag.flag();
    }
    // llama.cpp's own choice for an id that is absent may lie outside the vocabulary.
    for (const auto& [name, usual] :
         {std::pair("bos", kind == "bert"   ? 101
                           : kind == "gpt2" ? 11
                                            : 1),
          std::pair("eos", kind == "t5"     ? 1
                           : kind == "gpt2" ? 11
                                            : 2),
          std::pair("unknown", kind == "bert" ? 100
                               : kind == "t5" ? 2
                                              : 0),
          std::pair("seperator", 102), std::pair("padding", 0), std::pair("mask", 103)}) {
        const std::string key = keyOf(formatted("{}_token_id", name));
        if (const double id = gguf[key].finiteOr(-1); id >= 0 && id < size)
            vocabulary.ids[key] = static_cast<std::uint32_t>(id);
        else if (std::cmp_greater_equal(usual, size))
            vocabulary.ids[key] = 0;
    }
    return vocabulary;
}

} // namespace

bool hasTokenizer(const Gguf& gguf)
{
    return gguf[keyOf("tokens")].isOn();
}

TextFormat textFormatOf(const Gguf& gguf)
{
    if (!hasTokenizer(gguf))
        fail({Remedy::Setting::Tokenizer, "a model that has it"},
             "{}: there is no tokenizer in it, which only random tokens and token ids can do without.",
             gguf.name);
    TextFormat format{.chatTemplate = gguf["tokenizer.chat_template"].textOr(""),
                      .toolTemplate = gguf["tokenizer.chat_template.tool_use"].textOr("")};
    const GgufVocabulary vocabulary = checkedVocabulary(gguf, format.notes);
    auto& make = pluginFunction<decltype(gammaAtlasLlamaTokenizer)>(
        "llama", "gammaAtlasLlamaTokenizer", "a GGUF file's tokenizer needs llama.cpp");
    format.tokenizer.reset(make(vocabulary));
    for (const auto& [name, common] :
         {std::pair("bos", "bos_token"), std::pair("eos", "eos_token"), std::pair("unknown", "unk_token"),
          std::pair("padding", "pad_token")}) {
        const double id = gguf[keyOf(formatted("{}_token_id", name))].finiteOr(-1);
        if (id < 0 || id >= vocabulary.tokens.size())
            continue;
        format.specialTokens[common] = vocabulary.tokens[static_cast<std::size_t>(id)];
        if (name == std::string_view("bos"))
            format.bos = static_cast<std::int32_t>(id);
    }
    return format;
}

} // namespace ga
