#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/tokenizer/encoders/word_encoders.h"
#include "core/tokenizer/files/tokenizer_config.h"
#include "core/tokenizer/parts.h"
#include "core/tokenizer/steps/normalizers.h"
#include "core/tokenizer/steps/pre_tokenizers.h"

#include <algorithm>
#include <array>

namespace ga::text {
namespace {

// The long lists are read without a JsonView for each entry, which would take most of the time.

std::vector<Merge> readMerges(const JsonView& list)
{
    std::vector<Merge> merges;
    for (const json::value& merge : list.array()) {
        const json::array* pair = merge.if_array();
        if (merge.is_string())
            merges.push_back(parseMerge(merge.get_string()));
        else if (pair && pair->size() == 2 && pair->front().is_string() && pair->back().is_string())
            merges.push_back({pair->front().get_string(), pair->back().get_string()});
        else
            list.reject(formatted("must hold pairs of tokens, which entry {} is not", merges.size()));
    }
    return merges;
}

std::string readAffix(const JsonView& affix, std::string_view fallback = {})
{
    std::string text = affix.textOr(fallback);
    if (text.size() > limits::affixBytes)
        affix.reject(formatted("is past the limit of {} bytes", limits::affixBytes));
    return text;
}

void readBpe(const JsonView& model, TokenizerParts& parts)
{
    if (model["dropout"].finiteOr(0) != 0)
        model["dropout"].reject("is set, so the ids would differ from run to run. Set it to null");
    readVocabulary(model["vocab"], *parts.vocabulary);
    BpeOptions options{.continuingPrefix = readAffix(model["continuing_subword_prefix"]),
                       .endOfWordSuffix = readAffix(model["end_of_word_suffix"]),
                       .fuseUnknown = model["fuse_unk"].flagOr(false),
                       .byteFallback = model["byte_fallback"].flagOr(false),
                       .ignoreMerges = model["ignore_merges"].flagOr(false)};
    if (model["unk_token"])
        options.unknown = model["unk_token"].text();
    parts.spelling = {.byteFallback = options.byteFallback,
                      .continuingPrefix = options.continuingPrefix,
                      .endOfWordSuffix = options.endOfWordSuffix};
    parts.encoder = bpeEncoder(*parts.vocabulary, readMerges(model["merges"]), std::move(options));
}

void readWordPiece(const JsonView& model, TokenizerParts& parts)
{
    readVocabulary(model["vocab"], *parts.vocabulary);
    parts.spelling.continuingPrefix = readAffix(model["continuing_subword_prefix"], "##");
    parts.encoder =
        wordPieceEncoder(*parts.vocabulary, {.unknown = model["unk_token"].text(),
                                             .continuingPrefix = parts.spelling.continuingPrefix,
                                             .longestWord = model["max_input_chars_per_word"].integer()});
}

void readUnigram(const JsonView& model, TokenizerParts& parts)
{
    UnigramOptions options{.byteFallback = model["byte_fallback"].flagOr(false)};
    const JsonView list = model["vocab"];
    for (const json::value& entry : list.array()) {
        const json::array* pair = entry.if_array();
        if (!pair || pair->size() != 2 || !pair->front().is_string() || !pair->back().is_number())
            list.reject(
                formatted("must hold tokens with scores, which entry {} is not", options.scores.size()));
        parts.vocabulary->add(pair->front().get_string(), std::ssize(options.scores));
        options.scores.push_back(pair->back().to_number<double>());
    }
    if (model["unk_id"])
        options.unknown = model["unk_id"].integer(0, parts.vocabulary->size() - 1);
    parts.spelling.byteFallback = options.byteFallback;
    parts.encoder = unigramEncoder(*parts.vocabulary, std::move(options));
}

void readModel(const JsonView& model, TokenizerParts& parts)
{
    // Early files, such as GPT-2's and BERT's, name no type.
    const std::string type = model["type"].textOr(model["merges"]                   ? "BPE"
                                                  : model["vocab"].raw().is_array() ? "Unigram"
                                                                                    : "WordPiece");
    if (type == "BPE")
        readBpe(model, parts);
    else if (type == "WordPiece")
        readWordPiece(model, parts);
    else if (type == "Unigram")
        readUnigram(model, parts);
    else
        refuseType(model);
}

/// The tokenizers library disregards the ids that the files state: a token has its id in the vocabulary, or
/// else the next one. transformers then adds those that only the other files have.
void readAddedTokens(const JsonView& list, const TokenizerConfig& config, TokenizerParts& parts)
{
    std::unordered_map<std::string, std::size_t> places;
    auto next = static_cast<std::int32_t>(parts.vocabulary->ids().size());
    const auto add = [&](AddedToken token, bool hasOptions) {
        if (token.content.empty())
            return;
        if (const auto [place, isNew] = places.emplace(token.content, parts.addedTokens.size()); isNew) {
            token.id = parts.vocabulary->find(token.content).value_or(next);
            next = std::max(next, token.id + 1);
            parts.addedTokens.push_back(std::move(token));
        } else if (hasOptions) {
            token.id = parts.addedTokens[place->second].id;
            parts.addedTokens[place->second] = std::move(token);
        }
    };
    for (const JsonView& entry : list ? list.items() : std::vector<JsonView>())
        add(readAddedToken(entry, false), false);
    for (AddedToken& token : config.numberedTokens())
        add(std::move(token), config["added_tokens_decoder"].exists());
    for (AddedToken& token : config.namedTokens({}))
        add(std::move(token), false);
}

/// The config's class, unless the model is of a family whose tokenizer.json transformers takes as it stands.
std::string classInUse(const TokenizerConfig& config, const std::filesystem::path& folder)
{
    constexpr std::array generic{"mistral", "mixtral", "ministral",  "ministral3",  "mistral3",
                                 "phi3",    "llava",   "llava_next", "deepseek_v3", "granite",
                                 "olmo2",   "olmo3",   "glm4",       "modernbert",  "smolvlm"};
    const json::value model = readOptionalJson(folder / "config.json");
    const std::string type =
        model.is_object() ? JsonView(model, folder / "config.json")["model_type"].textOr("") : "";
    return std::ranges::count(generic, type) > 0 ? "PreTrained" : config.className();
}

/// These classes of transformers build some steps from their options, whatever tokenizer.json has.
void applyOptions(const TokenizerConfig& config, const std::string& name, json::object& file)
{
    json::value steps;
    steps.emplace_object()["normalizer"] = file["normalizer"];
    steps.get_object()["pre_tokenizer"] = file["pre_tokenizer"];
    const JsonView before(steps, "tokenizer.json");
    if (const JsonView normalizer = before["normalizer"]; normalizer["type"].textOr("") == "BertNormalizer") {
        for (const auto& [option, key] : {std::pair("do_lower_case", "lowercase"),
                                          {"strip_accents", "strip_accents"},
                                          {"tokenize_chinese_chars", "handle_chinese_chars"}}) {
            if (config[option] && (name.empty() || name.ends_with("Bert")))
                file["normalizer"].as_object()[key] = config[option].flag();
        }
    }
    const std::string splitter = before["pre_tokenizer"]["type"].textOr("");
    if (splitter == "ByteLevel" && config["add_prefix_space"] &&
        (name == "GPT2" || name == "Roberta" || name == "GPTNeoX"))
        file["pre_tokenizer"].as_object()["add_prefix_space"] = config["add_prefix_space"].flag();
    const json::value* bytes =
        file["model"].is_object() ? file["model"].get_object().if_contains("byte_fallback") : nullptr;
    if (name == "Llama" && bytes && *bytes == true && (splitter.empty() || splitter == "Metaspace")) {
        const char* scheme = !config["add_prefix_space"].flagOr(true) ? "never"
                             : config["legacy"].flagOr(false)         ? "always"
                                                                      : "first";
        file["normalizer"] = nullptr;
        file["pre_tokenizer"] = {
            {"type", "Metaspace"}, {"replacement", "▁"}, {"prepend_scheme", scheme}, {"split", false}};
    }
}

/// A later step of the post-processor wraps what the earlier ones made.
void readTemplate(const JsonView& step, TokenizerParts& parts)
{
    TokenIds before;
    int texts = 0;
    const auto add = [&](const JsonView& id) {
        (texts == 0 ? before : parts.suffix).push_back(id.integer(0, limits::vocabulary - 1));
        if (before.size() + parts.prefix.size() + parts.suffix.size() > limits::templateTokens)
            step.reject(formatted("adds more than the limit of {} tokens", limits::templateTokens));
    };
    const std::string type = step["type"].text();
    if (type == "TemplateProcessing") {
        for (const JsonView& item : step["single"].items()) {
            if (item["Sequence"])
                ++texts;
            else
                std::ranges::for_each(
                    step["special_tokens"][item["SpecialToken"]["id"].text()]["ids"].items(), add);
        }
        if (texts != 1)
            step["single"].reject("must hold the text exactly once");
    } else if (type == "BertProcessing" || type == "RobertaProcessing") {
        for (const JsonView& token : {step["cls"], step["sep"]}) {
            if (token.array().size() != 2)
                token.reject("must be a token and its id");
            add(token.items()[1]);
            ++texts;
        }
    } else if (type != "ByteLevel") {
        refuseType(step);
    }
    parts.prefix.insert(parts.prefix.begin(), before.begin(), before.end());
}

} // namespace

void readVocabulary(const JsonView& tokens, Vocabulary& vocabulary)
{
    for (const auto& [token, id] : tokens.object())
        vocabulary.add(token, id.is_int64() ? id.get_int64() : tokens[token].integer());
}

TokenizerParts readTokenizerJson(const std::filesystem::path& file)
{
    json::value value = readJson(file, limits::tokenizerBytes);
    const TokenizerConfig config(file.parent_path());
    if (value.is_object())
        applyOptions(config, classInUse(config, file.parent_path()), value.get_object());
    const JsonView root(value, file.string());
    TokenizerParts parts;
    parts.normalizers = readNormalizers(root["normalizer"]);
    parts.preTokenizers = readPreTokenizers(root["pre_tokenizer"]);
    for (const JsonView& step : stepsOf(root["post_processor"], "processors"))
        readTemplate(step, parts);
    readModel(root["model"], parts);
    readAddedTokens(root["added_tokens"], config, parts);
    parts.spelling.byteLevel =
        std::ranges::any_of(stepsOf(root["pre_tokenizer"], "pretokenizers"),
                            [](const JsonView& step) { return step["type"].text() == "ByteLevel"; });
    return parts;
}

} // namespace ga::text
