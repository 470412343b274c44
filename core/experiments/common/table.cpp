#include "core/experiments/common/table.h"

#include "core/base/format.h"
#include "core/base/limits.h"

#include <QString>

namespace ga {

ResultTable sortable(std::string name, const PrintedTable& table)
{
    ResultTable result{std::move(name), table.rows[0]};
    for (const std::vector<std::string>& texts : std::span(table.rows).subspan(1)) {
        std::vector<ResultCell>& row = result.rows.emplace_back();
        for (const std::string& text : texts) {
            const QString word = QString::fromStdString(text).section(' ', 0, 0).replace(u'−', u'-');
            bool read = false;
            const double number = word.toDouble(&read);
            const double place =
                word.section('.', 0, 0).toDouble() * limits::heads + word.section('.', 1).toDouble();
            row.push_back({text, result.columns[row.size()] == "Head" ? place : read ? number : noValue});
        }
    }
    return result;
}

std::string percentText(double share)
{
    return formatted("{:.1f}%", 100 * share);
}

std::string groupedText(std::int64_t count)
{
    return count < 1000 ? std::to_string(count)
                        : formatted("{},{:03}", groupedText(count / 1000), count % 1000);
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
