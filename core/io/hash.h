#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct XXH3_state_s;

namespace ga {

class ByteSource;

/// XXH3 with 128 bits. It runs at the speed of memory, and guards against accidents, not against forgery.
class Hash {
public:
    static constexpr std::size_t digits = 32;

    Hash();

    Hash& add(std::string_view bytes);
    Hash& add(const ByteSource& source, std::uint64_t offset, std::uint64_t count);
    std::string hex() const;

private:
    std::shared_ptr<XXH3_state_s> m_state;
};

} // namespace ga
