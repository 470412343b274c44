#pragma once

#include "core/tokenizer/tokenizer.h"

#include <optional>

/// The two ways in which vocabularies spell raw bytes.
namespace ga::text {

class Vocabulary;

/// GPT-2's alphabet, in which every byte is one printable character.
std::string toByteLevel(std::string_view bytes);
/// A character outside the alphabet stays as it is.
std::string fromByteLevel(std::string_view token);

/// Appends the tokens <0x00> … <0xFF> that spell `bytes`. If one is missing, appends none and returns false.
bool appendByteTokens(std::string_view bytes, const Vocabulary& vocabulary, TokenIds& ids);
std::optional<char> fromByteToken(std::string_view token);

} // namespace ga::text
