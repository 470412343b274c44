#include "core/tokenizer/files/tokenizer_config.h"

#include "core/base/error.h"
#include "core/base/limits.h"

#include <algorithm>
#include <charconv>

namespace ga::text {

json::value readOptionalJson(const std::filesystem::path& file)
{
    std::error_code ignored;
    return std::filesystem::exists(file, ignored) ? readJson(file, limits::tokenizerBytes) : json::value();
}

TokenizerConfig::TokenizerConfig(std::filesystem::path folder)
    : m_folder(std::move(folder)), m_config(readOptionalJson(m_folder / "tokenizer_config.json"))
{
    // The two older files count only where the config does not list the added tokens itself.
    if (!(*this)["added_tokens_decoder"])
        m_specialTokens = readOptionalJson(m_folder / "special_tokens_map.json");
    if (const JsonView split = (*this)["split_special_tokens"]; split.isOn())
        split.reject("is set, which is not implemented");
}

JsonView TokenizerConfig::operator[](std::string_view key) const
{
    return JsonView(m_config, m_folder / "tokenizer_config.json")[key];
}

std::string TokenizerConfig::className() const
{
    const std::string name = (*this)["tokenizer_class"].textOr("");
    return name.substr(0, name.rfind("Tokenizer"));
}

void TokenizerConfig::requireClass(std::initializer_list<std::string_view> supported) const
{
    const JsonView stated = (*this)["tokenizer_class"];
    if (stated && std::ranges::find(supported, className()) == supported.end())
        stated.reject(formatted("is {}, which is not supported without a tokenizer.json. Save the tokenizer "
                                "again with transformers to get one",
                                toJsonText(stated.raw())));
}

JsonView TokenizerConfig::specialEntry(std::string_view key) const
{
    const JsonView mapped = JsonView(m_specialTokens, m_folder / "special_tokens_map.json")[key];
    const JsonView extras = (*this)["extra_special_tokens"];
    if (extras && extras.raw().is_object() && extras[key])
        return extras[key];
    return mapped.exists() ? mapped : (*this)[key];
}

std::optional<AddedToken> TokenizerConfig::special(std::string_view key, const Defaults& defaults) const
{
    const JsonView entry = specialEntry(key);
    if (entry)
        return readAddedToken(entry, true);
    const auto fallback = std::ranges::find(defaults, key, &Defaults::value_type::first);
    if (entry.exists() || fallback == defaults.end())
        return std::nullopt;
    return AddedToken{.content = fallback->second, .special = true};
}

std::vector<AddedToken> TokenizerConfig::numberedTokens() const
{
    std::vector<AddedToken> tokens;
    if (const JsonView listed = (*this)["added_tokens_decoder"]) {
        for (const auto& [number, entry] : listed.object()) {
            AddedToken& token = tokens.emplace_back(readAddedToken(listed[number], false));
            const auto [end, problem] = std::from_chars(number.begin(), number.end(), token.id);
            if (problem != std::errc() || end != number.end())
                listed.reject("must have token ids as its keys");
        }
    } else if (const json::value value = readOptionalJson(m_folder / "added_tokens.json"); !value.is_null()) {
        const JsonView added(value, m_folder / "added_tokens.json");
        for (const auto& [content, id] : added.object())
            tokens.push_back({.content = content, .id = added[content].integer(), .normalized = true});
    }
    std::ranges::stable_sort(tokens, {}, &AddedToken::id);
    return tokens;
}

std::vector<std::string> TokenizerConfig::specialKeys() const
{
    std::vector<std::string> keys{"bos_token", "eos_token", "unk_token", "sep_token",
                                  "pad_token", "cls_token", "mask_token"};
    for (const json::value* holder :
         {&m_config,
          m_config.is_object() ? m_config.get_object().if_contains("extra_special_tokens") : nullptr}) {
        if (!holder || !holder->is_object())
            continue;
        for (const auto& [key, value] : holder->get_object()) {
            if (key.ends_with("_token") && value.is_string() &&
                std::ranges::count(keys, std::string_view(key)) == 0)
                keys.emplace_back(key);
        }
    }
    return keys;
}

std::vector<AddedToken> TokenizerConfig::namedTokens(const Defaults& defaults) const
{
    std::vector<AddedToken> named;
    for (const std::string& key : specialKeys()) {
        if (std::optional<AddedToken> token = special(key, defaults))
            named.push_back(std::move(*token));
    }
    for (const JsonView& list :
         {specialEntry("additional_special_tokens"), (*this)["extra_special_tokens"]}) {
        if (!list || !list.raw().is_array())
            continue;
        for (const JsonView& entry : list.items())
            named.push_back(readAddedToken(entry, true));
    }

    return named;
}

void TokenizerConfig::addTokens(const Defaults& defaults, TokenizerParts& parts) const
{
    std::vector<AddedToken> named = namedTokens(defaults);
    std::vector<AddedToken> tokens = numberedTokens();
    Vocabulary added;
    std::unordered_map<std::string, std::size_t> positions;
    for (std::size_t index = 0; index < tokens.size(); ++index) {
        added.add(tokens[index].content, tokens[index].id);
        positions.emplace(tokens[index].content, index);
    }
    for (AddedToken& token : named) {
        const auto [position, isNew] = positions.emplace(token.content, tokens.size());
        if (isNew) {
            const int next = std::max(added.size(), parts.vocabulary->size());
            token.id = parts.vocabulary->find(token.content).value_or(next);
            added.add(token.content, token.id);
            tokens.push_back(std::move(token));
        }
        tokens[position->second].special = true;
    }
    // Of two tokens with the same content the first counts, and these have the options.
    parts.addedTokens.insert(parts.addedTokens.begin(), tokens.begin(), tokens.end());
}

TokenIds TokenizerConfig::idsOf(std::string_view key, const Defaults& defaults,
                                const TokenizerParts& parts) const
{
    const std::optional<AddedToken> token = special(key, defaults);
    if (!token)
        return {};
    return {std::ranges::find(parts.addedTokens, token->content, &AddedToken::content)->id};
}

void TokenizerConfig::addBosAndEos(const Defaults& defaults, TokenizerParts& parts) const
{
    if ((*this)["add_bos_token"].flagOr(false))
        parts.prefix = idsOf("bos_token", defaults, parts);
    if ((*this)["add_eos_token"].flagOr(false))
        parts.suffix = idsOf("eos_token", defaults, parts);
}

} // namespace ga::text
