#pragma once

#include "core/base/json.h"
#include "core/tokenizer/parts.h"

namespace ga::text {

/// The files that accompany a vocabulary: tokenizer_config.json, special_tokens_map.json and
/// added_tokens.json, any of which may be absent.
class TokenizerConfig {
public:
    /// Keys such as "bos_token", each with the token that it has unless the files say otherwise.
    using Defaults = std::vector<std::pair<std::string_view, std::string>>;

    explicit TokenizerConfig(std::filesystem::path folder);

    JsonView operator[](std::string_view key) const;
    /// The tokenizer's class without "Tokenizer" or "TokenizerFast"; empty if none is stated.
    std::string className() const;
    /// Fails, naming the class, unless it is unstated or one of these.
    void requireClass(std::initializer_list<std::string_view> supported) const;
    /// The special token under a key such as "bos_token", if there is one.
    std::optional<AddedToken> special(std::string_view key, const Defaults& defaults) const;

    /// The usual keys of special tokens, and then any others that the config has.
    std::vector<std::string> specialKeys() const;
    /// The tokens that the files give an id, in the order of those. Only the config gives them options.
    std::vector<AddedToken> numberedTokens() const;
    /// Those that the files call special.
    std::vector<AddedToken> namedTokens(const Defaults& defaults) const;
    /// Appends the added and special tokens to `parts`, whose vocabulary must be complete.
    void addTokens(const Defaults& defaults, TokenizerParts& parts) const;
    /// The id of a special token that addTokens has added; empty if the key has no token.
    TokenIds idsOf(std::string_view key, const Defaults& defaults, const TokenizerParts& parts) const;
    /// Sets the prefix and suffix as add_bos_token and add_eos_token ask. Both are off unless stated.
    void addBosAndEos(const Defaults& defaults, TokenizerParts& parts) const;

private:
    JsonView specialEntry(std::string_view key) const;

    std::filesystem::path m_folder;
    json::value m_config;
    json::value m_specialTokens;
};

/// A small JSON file, or null if it is absent.
json::value readOptionalJson(const std::filesystem::path& file);

} // namespace ga::text
