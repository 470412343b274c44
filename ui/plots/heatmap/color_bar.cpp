#include "ui/plots/heatmap/color_bar.h"

#include <algorithm>
#include <cmath>

namespace ga::ui {
namespace {

// In ems.
constexpr double barWidth = 0.8;
constexpr double tickLabelGap = 0.45;
constexpr double pointLength = 0.6;

} // namespace

ColorBar::ColorBar(Axis axis, std::optional<double> centre, std::span<const float> values)
    : m_axis(std::move(axis)), m_centre(centre)
{
    float least = INFINITY;
    float greatest = -INFINITY;
    for (const float value : values) {
        if (std::isfinite(value) && (!m_axis.log || value > 0)) {
            least = std::min(least, value);
            greatest = std::max(greatest, value);
        }
    }
    std::vector<double> ends = m_axis.include;
    if (least <= greatest)
        ends.insert(ends.end(), {least, greatest});
    if (centre)
        ends.push_back(*centre);
    if (!ends.empty()) {
        const auto [low, high] = std::ranges::minmax(ends);
        m_axis.low = m_axis.low.value_or(std::min(low, m_axis.high.value_or(low)));
        m_axis.high = m_axis.high.value_or(std::max(high, *m_axis.low));
    }
    m_scale = scaleFor(m_axis, {});
    const double slack = 1e-6 * (m_scale.high - m_scale.low);
    m_pointedLow = least < m_scale.low - slack;
    m_pointedHigh = greatest > m_scale.high + slack;
    for (int level = 1; level < levels; ++level)
        m_steps.push_back(static_cast<float>(m_scale.valueAt((level - 0.5) / (levels - 1))));
}

int ColorBar::levelOf(float value) const
{
    return std::isnan(value) ? -1
                             : static_cast<int>(std::ranges::upper_bound(m_steps, value) - m_steps.begin());
}

std::vector<QColor> ColorBar::colors(const Theme& theme) const
{

    const double middle = m_centre ? m_scale(*m_centre) : 0;
    std::vector<QColor> result;
    for (int level = 0; level < levels; ++level) {
        const double share = double(level) / (levels - 1);
        const double side = std::max(share < middle ? middle : 1 - middle, 1e-9);
        result.push_back(m_centre ? theme.diverging((share - middle) / side) : theme.sequential(share));
    }
    return result;
}

std::vector<Tick> ColorBar::ticks(const Canvas& canvas, double height) const
{
    std::vector<Tick> result =
        ticksFor(m_axis, m_scale, std::min(6, static_cast<int>(height / (2.2 * canvas.em))));
    std::erase_if(result, [](const Tick& tick) { return tick.label.isEmpty(); });
    return result;
}

double ColorBar::tickWidth(const Canvas& canvas, double height) const
{
    double widest = 0;
    for (const Tick& tick : ticks(canvas, height))
        widest = std::max(widest, canvas.width(tick.label, canvas.muted()));
    return widest;
}

double ColorBar::width(const Canvas& canvas, double height) const
{
    const auto lines = static_cast<double>(canvas.wrapped(m_axis.title, height, 2).size());
    return (barWidth + tickLabelGap + 0.3) * canvas.em + tickWidth(canvas, height) +
           lines * canvas.lineHeight();
}

void ColorBar::draw(Canvas& canvas, double left, double top, double height) const
{
    const double em = canvas.em;
    const double point = pointLength * em;
    const QRectF bar =
        canvas.snapped(QRectF(left, top, barWidth * em, height)
                           .adjusted(0, m_pointedHigh ? point : 0, 0, m_pointedLow ? -point : 0));
    const std::vector<QColor> shades = colors(canvas.theme);
    QLinearGradient gradient(bar.bottomLeft(), bar.topLeft());
    for (int level = 0; level < levels; level += 7)
        gradient.setColorAt(double(level) / (levels - 1), shades[level]);
    const QPolygonF shape{
        bar.topLeft(),     {bar.center().x(), bar.top() - (m_pointedHigh ? point : 0)},   bar.topRight(),
        bar.bottomRight(), {bar.center().x(), bar.bottom() + (m_pointedLow ? point : 0)}, bar.bottomLeft()};
    canvas.painter.setPen(QPen(canvas.theme.border, canvas.hairline() / 2));
    canvas.painter.setBrush(gradient);
    canvas.painter.drawPolygon(shape);

    const double labels = bar.right() + tickLabelGap * em;
    double last = INFINITY;
    for (const Tick& tick : ticks(canvas, height)) {
        const double y = std::lerp(bar.bottom(), bar.top(), m_scale(tick.value));
        if (std::abs(last - y) < em)
            continue;
        canvas.rule({bar.right(), y}, {bar.right() + 0.22 * em, y}, canvas.theme.faint);
        canvas.text(tick.label, {labels, y}, Qt::AlignLeft, canvas.muted());
        last = y;
    }
    canvas.uprightLines(canvas.wrapped(m_axis.title, height, 2),
                        labels + tickWidth(canvas, height) + 0.3 * em, top + height / 2);
}

} // namespace ga::ui
