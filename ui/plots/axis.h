#pragma once

#include <QString>

#include <optional>
#include <vector>

namespace ga::ui {

struct Tick {
    double value = 0;
    QString label; ///< empty for a minor tick
};

enum class TickStyle {
    Plain,   ///< 0.25, 1000, and powers of ten where those would be long
    Whole,   ///< layers, heads, counts
    Powers,  ///< always 10⁴
    Short,   ///< 100M, 7B
    Percent, ///< 0.25 is 25%
    Bytes,
};

struct Axis {
    QString title;
    bool log = false;
    TickStyle style = TickStyle::Plain;
    std::optional<double> low; ///< without one, the axis holds the data with a margin
    std::optional<double> high;
    std::vector<double> include; ///< values to keep in sight though no point has them
    std::vector<Tick> ticks;     ///< replace the automatic ones, as for categories
};

/// Maps values `low` … `high` onto positions `from` … `to`.
struct Scale {
    double low = 0;
    double high = 1;
    bool log = false;
    double from = 0;
    double to = 1;

    double operator()(double value) const;
    double valueAt(double position) const;
    /// Whether the value has a position at all.
    bool takes(double value) const;
    bool shows(double value) const;
    /// The part between two shares of the way from `low` to `high`.
    Scale part(double first, double last) const;
};

/// The scale, onto 0 … 1, that shows these values. It passes over those that it cannot take.
Scale scaleFor(const Axis& axis, std::vector<double> values);
/// Round values, with at most about `most` labels.
std::vector<Tick> ticksFor(const Axis& axis, const Scale& scale, int most);

} // namespace ga::ui
