#pragma once

#include "core/tokenizer/tokenizer.h"

#include <array>
#include <map>
#include <optional>

namespace ga {

struct Gguf;

/// How a model expects its text: the tokenizer, and what its files say beside that.
struct TextFormat {
    std::shared_ptr<const Tokenizer> tokenizer;
    std::optional<std::int32_t> bos;
    bool asksForBos = false;      ///< whether or not the tokenizer's template adds it
    std::string chatTemplate;     ///< in Jinja; empty for none
    std::string toolTemplate;     ///< takes its place where there are tools; may be empty
    std::string templateObstacle; ///< completes "the chat template …" if there is one that cannot be used
    std::map<std::string, std::string>
        specialTokens; ///< by the names that a template knows, such as "eos_token"
    std::vector<std::string> notes;
};

/// The files that each hold a vocabulary, in the order in which loadTokenizer() prefers them.
constexpr std::array<const char*, 4> vocabularyNames{"tokenizer.json", "tokenizer.model", "vocab.json",
                                                     "vocab.txt"};

constexpr const char* toolTemplateName = "additional_chat_templates/tool_use.jinja";

bool hasTokenizer(const std::filesystem::path& folder);
bool hasTokenizer(const Gguf& gguf);

/// Both fail, saying why, if there is no usable tokenizer.
TextFormat textFormatOf(const std::filesystem::path& folder);
TextFormat textFormatOf(const Gguf& gguf);

} // namespace ga
