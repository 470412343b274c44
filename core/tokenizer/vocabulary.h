#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace ga::text {

/// Tokens and their ids, both ways. The ids may have gaps.
class Vocabulary {
public:
    struct Hash : std::hash<std::string_view> {
        using is_transparent = void;
    };
    using Ids = std::unordered_map<std::string, std::int32_t, Hash, std::equal_to<>>;

    Vocabulary() = default;
    Vocabulary(const Vocabulary&) = delete;
    Vocabulary& operator=(const Vocabulary&) = delete;

    /// A token that is added twice is found under its later id. Fails past the limits on either argument.
    void add(std::string_view token, std::int64_t id);
    std::optional<std::int32_t> find(std::string_view token) const;
    /// Null if no token has this id.
    const std::string* token(std::int32_t id) const;
    const Ids& ids() const { return m_ids; }
    /// One past the highest id.
    int size() const { return m_size; }

private:
    Ids m_ids;
    std::unordered_map<std::int32_t, const std::string*> m_tokens;
    int m_size = 0;
};

} // namespace ga::text
