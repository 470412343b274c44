#include "experiments/common/table.h"

#include "core/base/format.h"

namespace ga {

std::string percentText(double share)
{
    return formatted("{:.1f}%", 100 * share);
}

namespace cells {

ResultCell fixed(double value, int decimals)
{
    return std::isfinite(value) ? ResultCell{formatted("{:.{}f}", value, decimals), value} : ResultCell();
}

ResultCell percent(double share)
{
    return {percentText(share), share};
}

ResultCell change(double share)
{
    return {share < 9 ? formatted("{:+.2f}%", 100 * share) : formatted("× {:.3g}", 1 + share), share};
}

ResultCell ends(Interval interval, double scale, int decimals)
{
    if (!interval.valid())
        return ResultCell();
    return {formatted("{:.{}f}…{:.{}f}", scale * interval.low, decimals, scale * interval.high, decimals),
            interval.width()};
}

} // namespace cells

} // namespace ga
