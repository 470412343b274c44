#include "core/base/format.h"

namespace ga {

std::string formatArguments(std::string_view pattern, std::format_args arguments)
{
    return std::vformat(pattern, arguments);
}

std::string formatBytes(std::uint64_t bytes)
{
    if (bytes < 1000)
        return formatted("{} B", bytes);
    double amount = static_cast<double>(bytes) / 1000;
    std::string_view units = "kMGTPE";
    for (; amount >= 999.5; units.remove_prefix(1))
        amount /= 1000;
    return formatted("{:.{}f} {}B", amount, amount < 99.95 ? 1 : 0, units.front());
}

std::string formatSeconds(double seconds)
{
    if (seconds < 10)
        return formatted("{:.1f} s", seconds);
    if (seconds < 120)
        return formatted("{:.0f} s", seconds);
    return seconds < 7200 ? formatted("{:.0f} min", seconds / 60) : formatted("{:.1f} h", seconds / 3600);
}

std::string counted(std::int64_t count, std::string_view noun)
{
    return formatted("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace ga
