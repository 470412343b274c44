#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

namespace ga::test {

/// JSON that is written with single quotes, to spare the backslashes.
inline std::string jsonOf(std::string text)
{
    std::ranges::replace(text, '\'', '"');
    return text;
}

template <typename Number>
std::string bytesOf(Number number)
{
    return {reinterpret_cast<const char*>(&number), sizeof number};
}

inline std::string safetensorsOf(const std::string& header, std::size_t dataBytes)
{
    return bytesOf<std::uint64_t>(header.size()) + jsonOf(header) + std::string(dataBytes, '\0');
}

constexpr auto lfsPointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0123\nsize 548105171\n";

} // namespace ga::test
