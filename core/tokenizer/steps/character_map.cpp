#include "core/tokenizer/steps/character_map.h"

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/tokenizer/steps/normalizers.h"

#include <QByteArray>
#include <QtEndian>
#include <utf8proc.h>

#include <optional>

namespace ga::text {
namespace {

/// A double-array trie (the Darts format), whose leaves are offsets of zero-terminated replacements.
struct CharacterMap {
    std::vector<std::uint32_t> units;
    std::string replacements;

    std::uint32_t unit(std::size_t index) const { return index < units.size() ? units[index] : 0; }
    static std::uint32_t offset(std::uint32_t unit) { return (unit >> 10) << ((unit & 0x200) >> 6); }

    /// The replacement for the shortest key that starts `text`.
    std::optional<std::string_view> find(std::string_view text) const
    {
        std::size_t position = offset(unit(0));
        for (const char next : text) {
            const auto byte = static_cast<unsigned char>(next);
            position ^= byte;
            const std::uint32_t node = unit(position);
            if (byte == 0 || (node & 0x800000FF) != byte)
                break;
            position ^= offset(node);
            if ((node & 0x100) == 0)
                continue;
            const std::size_t start = unit(position) & 0x7FFFFFFF;
            if (start > replacements.size() || (replacements[start] & 0xC0) == 0x80)
                fail("the normaliser's character map is damaged");
            return replacements.c_str() + start;
        }
        return std::nullopt;
    }
};

void appendMapped(std::string& out, std::string_view grapheme, const CharacterMap& map, std::size_t textSize)
{
    constexpr std::size_t longestWhole = 5;
    const auto whole = grapheme.size() <= longestWhole ? map.find(grapheme) : std::nullopt;
    for (std::size_t at = 0; !whole && at < grapheme.size();) {
        const std::size_t start = at;
        nextCharacter(grapheme, at);
        const std::string_view character = grapheme.substr(start, at - start);
        out += map.find(character).value_or(character);
        checkGrowth(out.size(), textSize);
    }
    out += whole.value_or("");
    checkGrowth(out.size(), textSize);
}

std::string applyMap(std::string_view text, const CharacterMap& map)
{
    std::string out;
    std::size_t start = 0;
    utf8proc_int32_t previous = 0;
    utf8proc_int32_t state = 0;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t here = at;
        const auto character = static_cast<utf8proc_int32_t>(nextCharacter(text, at));
        if (here > 0 && utf8proc_grapheme_break_stateful(previous, character, &state)) {
            appendMapped(out, text.substr(start, here - start), map, text.size());
            start = here;
        }
        previous = character;
    }
    appendMapped(out, text.substr(start), map, text.size());
    return out;
}

} // namespace

Normalizer readCharacterMap(const JsonView& encoded)
{
    constexpr std::size_t unitBytes = sizeof(std::uint32_t);
    const std::string bytes = QByteArray::fromBase64(QByteArray::fromStdString(encoded.text())).toStdString();
    if (bytes.size() < unitBytes || qFromLittleEndian<quint32>(bytes.data()) > bytes.size() - unitBytes)
        encoded.reject("is cut short. Get the file again");
    CharacterMap map;
    map.units.resize(qFromLittleEndian<quint32>(bytes.data()) / unitBytes);
    for (std::size_t index = 0; index < map.units.size(); ++index)
        map.units[index] = qFromLittleEndian<quint32>(&bytes[(index + 1) * unitBytes]);
    map.replacements = bytes.substr((map.units.size() + 1) * unitBytes);
    if (!isValidUtf8(map.replacements))
        encoded.reject("is damaged. Get the file again");
    return [map = std::move(map)](std::string_view text) { return applyMap(text, map); };
}

} // namespace ga::text
