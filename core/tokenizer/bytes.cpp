#include "core/tokenizer/bytes.h"

#include "core/tokenizer/unicode.h"
#include "core/tokenizer/vocabulary.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace ga::text {
namespace {

/// Printable bytes stand for themselves, and the others take U+0100 onwards in order.
constexpr std::array<char32_t, 256> alphabet = [] {
    std::array<char32_t, 256> characters{};
    char32_t spare = 0x100;
    for (char32_t byte = 0; byte < characters.size(); ++byte) {
        const bool printable = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
        characters[byte] = printable ? byte : spare++;
    }
    return characters;
}();

} // namespace

std::string toByteLevel(std::string_view bytes)
{
    std::string token;
    for (const char byte : bytes)
        append(token, alphabet[static_cast<unsigned char>(byte)]);
    return token;
}

std::string fromByteLevel(std::string_view token)
{
    std::string bytes;
    for (std::size_t at = 0; at < token.size();) {
        const char32_t character = nextCharacter(token, at);
        if (const auto* found = std::ranges::find(alphabet, character); found != alphabet.end())
            bytes += static_cast<char>(found - alphabet.begin());
        else
            append(bytes, character);
    }
    return bytes;
}

bool appendByteTokens(std::string_view bytes, const Vocabulary& vocabulary, TokenIds& ids)
{
    constexpr std::string_view digits = "0123456789ABCDEF";
    const std::size_t before = ids.size();
    for (const char byte : bytes) {
        const std::string token{'<', '0', 'x', digits[(byte >> 4) & 15], digits[byte & 15], '>'};
        const std::optional<std::int32_t> id = vocabulary.find(token);
        if (!id) {
            ids.resize(before);
            return false;
        }
        ids.push_back(*id);
    }
    return true;
}

std::optional<char> fromByteToken(std::string_view token)
{
    unsigned char byte = 0;
    if (token.size() != 6 || !token.starts_with("<0x") || !token.ends_with('>') ||
        std::from_chars(&token[3], &token[5], byte, 16).ptr != &token[5])
        return std::nullopt;
    return static_cast<char>(byte);
}

} // namespace ga::text
