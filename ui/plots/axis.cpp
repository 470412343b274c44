#include "ui/plots/axis.h"

#include "core/base/format.h"
#include "ui/format.h"
#include "ui/plots/figure.h"

#include <algorithm>
#include <cmath>

namespace ga::ui {
namespace {

constexpr double dataMargin = 0.055;

double stretched(double value, bool log)
{
    return log ? std::log10(value) : value;
}

double restored(double value, bool log)
{
    return log ? std::pow(10.0, value) : value;
}

int exponentOf(double value)
{
    return static_cast<int>(std::floor(std::log10(std::abs(value)) + 1e-9));
}

QString shortest(double value)
{
    return QString::number(value, 'g', 7).replace(u'-', u'−');
}

QString asPower(double value)
{
    if (value == 0)
        return "0";
    const int exponent = exponentOf(value);
    const QString factor = shortest(value / std::pow(10.0, exponent));
    return (factor == "1" ? QString() : factor + u'×') + "10" + superscript(shortest(exponent));
}

QString abbreviated(double value)
{
    const int group = value == 0 ? 0 : std::clamp(exponentOf(value) / 3, 0, 4);
    static const QStringList suffixes{"", "k", "M", "B", "T"};
    return shortest(value / std::pow(1000.0, group)) + suffixes[group];
}

/// `decimals` is negative where each value should take as few as it needs.
QString labelOf(double value, TickStyle style, int decimals)
{
    switch (style) {
    case TickStyle::Powers:
        return asPower(value);
    case TickStyle::Short:
        return abbreviated(value);
    case TickStyle::Percent:
        return shortest(100 * value) + u'%';
    case TickStyle::Bytes:
        return QString::fromStdString(formatBytes(std::llround(std::max(value, 0.0)))).remove(".0");
    default:
        return decimals < 0 ? shortest(value) : formatNumber(value, decimals);
    }
}

std::vector<Tick> linearTicks(TickStyle style, const Scale& scale, int most)
{
    const double least = (scale.high - scale.low) / most;
    const double power = std::pow(10.0, exponentOf(least));
    double step = 10 * power;
    for (const double factor : {5.0, 2.0, 1.0})
        if (factor * power >= least)
            step = factor * power;
    if (style == TickStyle::Whole)
        step = std::max(step, 1.0);
    std::vector<Tick> ticks;
    const double first = std::ceil(scale.low / step - 1e-9);
    for (int index = 0; index <= most + 1; ++index) {
        const double value = (first + index) * step + 0.0; // adding zero turns −0 into 0
        if (scale.shows(value))
            ticks.push_back({value, labelOf(value, style, std::max(0, -exponentOf(step)))});
    }
    // A single number gives no sense of scale.
    const bool finer = style != TickStyle::Whole || step > 1;
    return ticks.size() < 2 && finer && most < 8 ? linearTicks(style, scale, most + 1) : ticks;
}

std::vector<Tick> logTicks(TickStyle style, const Scale& scale, int most)
{
    const double decades = std::log10(scale.high / scale.low);
    const bool fine = decades < 1.3 || (decades < 2.7 && 3 * decades <= most);
    const int stride = std::max(1, static_cast<int>(std::ceil(decades / (most + 0.5))));
    std::vector<Tick> ticks;
    for (int exponent = exponentOf(scale.low); exponent <= exponentOf(scale.high); ++exponent) {
        for (int factor = 1; factor <= (stride == 1 && decades < 7 ? 9 : 1); ++factor) {
            const double value = factor * std::pow(10.0, exponent);
            const bool named = factor == 1 ? exponent % stride == 0 : fine && (factor == 2 || factor == 5);
            if (scale.shows(value))
                ticks.push_back({value, named ? labelOf(value, style, -1) : QString()});
        }
    }
    return ticks;
}

} // namespace

double Scale::operator()(double value) const
{
    const double start = stretched(low, log);
    return from + (to - from) * (stretched(value, log) - start) / (stretched(high, log) - start);
}

double Scale::valueAt(double position) const
{
    return restored(std::lerp(stretched(low, log), stretched(high, log), (position - from) / (to - from)),
                    log);
}

bool Scale::takes(double value) const
{
    return std::isfinite(value) && std::abs(value) < 1e100 && (!log || value > 1e-100);
}

bool Scale::shows(double value) const
{
    const double share = ((*this)(value)-from) / (to - from);
    return takes(value) && share >= -1e-9 && share <= 1 + 1e-9;
}

Scale Scale::part(double first, double last) const
{
    return {valueAt(std::lerp(from, to, first)), valueAt(std::lerp(from, to, last)), log, from, to};
}

Scale scaleFor(const Axis& axis, std::vector<double> values)
{
    Scale scale{.log = axis.log};
    values.insert(values.end(), axis.include.begin(), axis.include.end());
    for (const std::optional<double>& end : {axis.low, axis.high})
        if (end)
            values.push_back(*end);
    std::erase_if(values, [&](double value) { return !scale.takes(value); });
    if (values.empty())
        values.push_back(1);
    const auto [least, greatest] = std::ranges::minmax(values);
    double low = stretched(axis.low.value_or(least), axis.log);
    double high = stretched(axis.high.value_or(greatest), axis.log);
    const bool single = high - low <= 1e-6 * std::abs(high) + 1e-12;
    const double margin = single ? std::max(0.5, 0.1 * std::abs(high)) : dataMargin * (high - low);
    low -= axis.low ? 0 : margin;
    high += axis.high && high > low && !(single && axis.low) ? 0 : margin;
    scale.low = restored(low, axis.log);
    scale.high = restored(high, axis.log);
    return scale;
}

std::vector<Tick> ticksFor(const Axis& axis, const Scale& scale, int most)
{
    if (!axis.ticks.empty()) {
        std::vector<Tick> ticks = axis.ticks;
        std::erase_if(ticks, [&](const Tick& tick) { return !scale.shows(tick.value); });
        return ticks;
    }
    const double largest = std::max(std::abs(scale.low), std::abs(scale.high));
    const bool lengthy = largest >= 1e6 || (scale.log ? scale.low : largest) <= 1e-4;
    const TickStyle style = axis.style == TickStyle::Plain && lengthy ? TickStyle::Powers : axis.style;
    most = std::clamp(most, 2, 12);
    return scale.log && scale.high > 6 * scale.low ? logTicks(style, scale, most)
                                                   : linearTicks(style, scale, most);
}

} // namespace ga::ui
