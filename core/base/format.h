#pragma once

#include <cstdint>
#include <format>
#include <string>
#include <string_view>

namespace ga {

std::string formatArguments(std::string_view pattern, std::format_args arguments);

/// std::format, with its heavy part compiled once for the whole program. It ignores the locale.
template <typename... Args>
std::string formatted(std::format_string<const Args&...> pattern, const Args&... arguments)
{
    return formatArguments(pattern.get(), std::make_format_args(arguments...));
}

/// "512 B", "3.4 MB", "13.5 GB": decimal units.
std::string formatBytes(std::uint64_t bytes);
/// "0.4 s", "35 s", "12 min", "2.5 h".
std::string formatSeconds(double seconds);

/// "1 head" or "3 heads".
std::string counted(std::int64_t count, std::string_view noun);

} // namespace ga
