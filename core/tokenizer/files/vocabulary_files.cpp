#include "core/base/limits.h"
#include "core/io/files.h"
#include "core/tokenizer/encoders/word_encoders.h"
#include "core/tokenizer/files/tokenizer_config.h"
#include "core/tokenizer/steps/normalizers.h"
#include "core/tokenizer/steps/pre_tokenizers.h"

// These files hold only a vocabulary. The rest is what the tokenizer's class does in transformers.

namespace ga::text {
namespace {

constexpr std::string_view qwenWords = R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}|)"
                                       R"( ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";

/// The stated class, or else the one that goes with the model's type.
std::string bpeClass(const TokenizerConfig& config, const std::filesystem::path& folder)
{
    config.requireClass({"GPT2", "CodeGen", "GPTNeoX", "Qwen2", "Roberta"});
    if (config["tokenizer_class"])
        return config.className();
    const json::value model = readOptionalJson(folder / "config.json");
    const std::string type = JsonView(model, folder / "config.json")["model_type"].textOr("");
    if (type.starts_with("qwen"))
        return "Qwen2";
    if (type == "roberta")
        return "Roberta";
    return type == "gpt_neox" || type == "olmo" || type == "olmoe" ? "GPTNeoX" : "GPT2";
}

TokenizerConfig::Defaults bpeSpecialTokens(std::string_view className)
{
    if (className == "Roberta")
        return {{"bos_token", "<s>"}, {"eos_token", "</s>"},  {"unk_token", "<unk>"},  {"sep_token", "</s>"},
                {"cls_token", "<s>"}, {"pad_token", "<pad>"}, {"mask_token", "<mask>"}};
    const std::string end = "<|endoftext|>";
    TokenizerConfig::Defaults defaults{{"eos_token", end}, {"unk_token", end}};
    defaults.emplace_back(className == "Qwen2" ? "pad_token" : "bos_token", end);
    if (className == "GPTNeoX")
        defaults.emplace_back("pad_token", "<|padding|>");
    return defaults;
}

} // namespace

TokenizerParts readVocabJson(const std::filesystem::path& file)
{
    const TokenizerConfig config(file.parent_path());
    const std::string className = bpeClass(config, file.parent_path());
    TokenizerParts parts;
    readVocabulary(JsonView(readJson(file, limits::tokenizerBytes), file), *parts.vocabulary);

    const std::string lines = readText(file.parent_path() / "merges.txt", limits::tokenizerBytes);
    std::vector<Merge> merges;
    for (std::string_view rest = lines; !rest.empty();) {
        const std::string_view line = takeLine(rest);
        if (!line.empty() && !line.starts_with("#version"))
            merges.push_back(parseMerge(line));
    }
    parts.encoder = bpeEncoder(*parts.vocabulary, merges, {});
    parts.spelling.byteLevel = true;

    if (className == "Qwen2" || className == "GPTNeoX")
        parts.normalizers.push_back(formNormalizer(NormalForm::Nfc));
    if (className == "Qwen2")
        parts.preTokenizers.push_back(splitter(regexPattern(qwenWords), Delimiter::Isolated));
    parts.preTokenizers.push_back(
        byteLevelSplitter(config["add_prefix_space"].flagOr(false), className != "Qwen2"));

    const TokenizerConfig::Defaults defaults = bpeSpecialTokens(className);
    config.addTokens(defaults, parts);
    config.addBosAndEos(defaults, parts);
    if (className == "Roberta") {
        parts.prefix = config.idsOf("cls_token", defaults, parts);
        parts.suffix = config.idsOf("sep_token", defaults, parts);
    }
    return parts;
}

TokenizerParts readVocabTxt(const std::filesystem::path& file)
{
    const TokenizerConfig config(file.parent_path());
    config.requireClass({"Bert", "DistilBert"});
    TokenizerParts parts;
    const std::string lines = readText(file, limits::tokenizerBytes);
    for (std::string_view rest = lines; !rest.empty();)
        parts.vocabulary->add(takeLine(rest), parts.vocabulary->size());

    const TokenizerConfig::Defaults defaults{{"unk_token", "[UNK]"},
                                             {"sep_token", "[SEP]"},
                                             {"pad_token", "[PAD]"},
                                             {"cls_token", "[CLS]"},
                                             {"mask_token", "[MASK]"}};
    const WordPieceOptions options{.unknown =
                                       config.special("unk_token", defaults).value_or(AddedToken()).content};
    parts.encoder = wordPieceEncoder(*parts.vocabulary, options);
    parts.spelling.continuingPrefix = options.continuingPrefix;

    const bool lower = config["do_lower_case"].flagOr(true);
    parts.normalizers.push_back(bertNormalizer({.spaceChinese = config["tokenize_chinese_chars"].flagOr(true),
                                                .stripAccents = config["strip_accents"].flagOr(lower),
                                                .lowercase = lower}));
    parts.preTokenizers.push_back(bertSplitter());
    config.addTokens(defaults, parts);
    parts.prefix = config.idsOf("cls_token", defaults, parts);
    parts.suffix = config.idsOf("sep_token", defaults, parts);
    return parts;
}

} // namespace ga::text
