#include "core/tokenizer/vocabulary.h"

#include "core/base/error.h"
#include "core/base/limits.h"

namespace ga::text {

void Vocabulary::add(std::string_view token, std::int64_t id)
{
    if (id < 0 || id >= limits::vocabulary)
        fail("the token id {} is outside 0 to the limit of {}", id, limits::vocabulary - 1);
    if (token.size() > limits::tokenBytes)
        fail("token {} is past the limit of {} bytes", id, limits::tokenBytes);
    const auto entry = m_ids.insert_or_assign(std::string(token), static_cast<std::int32_t>(id)).first;
    m_tokens[entry->second] = &entry->first;
    m_size = std::max(m_size, entry->second + 1);
}

std::optional<std::int32_t> Vocabulary::find(std::string_view token) const
{
    const auto entry = m_ids.find(token);
    return entry == m_ids.end() ? std::nullopt : std::optional(entry->second);
}

const std::string* Vocabulary::token(std::int32_t id) const
{
    const auto entry = m_tokens.find(id);
    return entry == m_tokens.end() ? nullptr : entry->second;
}

} // namespace ga::text
