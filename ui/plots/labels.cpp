#include "ui/plots/labels.h"

#include <algorithm>
#include <cmath>

namespace ga::ui {
namespace {

constexpr double markerCost = 12;
constexpr double lineCost = 0.4;

double countTouching(const std::vector<QRectF>& boxes, const QRectF& box)
{
    return static_cast<double>(
        std::ranges::count_if(boxes, [&](const QRectF& other) { return other.intersects(box); }));
}

/// Beside, above and below, then at the corners.
std::vector<QRectF> boxesAround(QPointF centre, double gap, QSizeF size)
{
    std::vector<QRectF> boxes;
    for (const QPoint side : {QPoint(1, 0), {-1, 0}, {0, -1}, {0, 1}, {1, -1}, {-1, -1}, {1, 1}, {-1, 1}}) {
        const double reach = side.manhattanLength() == 2 ? 0.72 * gap : gap;
        QRectF box({}, size);
        box.moveCenter(
            centre + QPointF(side.x() * (reach + size.width() / 2), side.y() * (reach + size.height() / 2)));
        boxes.push_back(box);
    }
    return boxes;
}

} // namespace

void Labels::avoidLine(QPointF from, QPointF to)
{
    const double length = std::min(QLineF(from, to).length() / m_canvas.em, 200.0);
    const int pieces = std::max(1, static_cast<int>(length));
    for (int piece = 0; piece < pieces; ++piece) {
        const QPointF step = (to - from) / pieces;
        const QPointF start = from + piece * step;
        m_lines.push_back(grown(QRectF(start, start + step).normalized(), 0.04 * m_canvas.em));
    }
}

double Labels::cost(const QRectF& box) const
{
    // Labels that stand close on one line would be read as one.
    const QRectF spaced =
        grown(box, 0.15 * m_canvas.em).adjusted(-0.6 * m_canvas.em, 0, 0.6 * m_canvas.em, 0);
    if (!m_bounds.contains(box) || countTouching(m_labels, spaced) > 0)
        return INFINITY;
    return markerCost * countTouching(m_markers, box) + lineCost * countTouching(m_lines, box);
}

void Labels::write(const QString& text, const QRectF& box, const TextStyle& style)
{
    if (cost(box) > 0) {
        const double corner = 0.2 * m_canvas.em;
        m_canvas.painter.setPen(Qt::NoPen);
        m_canvas.painter.setBrush(translucent(m_canvas.theme.surface, 0.82));
        m_canvas.painter.drawRoundedRect(box.adjusted(-corner, 0, corner, 0), corner, corner);
    }
    m_labels.push_back(m_canvas.text(text, box.center(), Qt::AlignCenter, style));
}

std::optional<QRectF> Labels::placeAtBest(const QString& text, const std::vector<QRectF>& boxes,
                                          const TextStyle& style)
{
    const auto best = std::ranges::min_element(boxes, {}, [this](const QRectF& box) { return cost(box); });
    if (best == boxes.end() || std::isinf(cost(*best)))
        return {};
    write(text, *best, style);
    return *best;
}

void Labels::placeNear(const QString& text, QPointF centre, double radius, const TextStyle& style)
{
    const double em = m_canvas.em;
    const QString shown = m_canvas.elided(text, std::min(0.7 * m_bounds.width(), 22 * em), style);
    const QSizeF size = m_canvas.box(shown, {}, Qt::AlignCenter, style).size();
    QRectF best;
    double least = INFINITY;
    for (const double away : {0.0, 0.9, 1.8, 3.0, 4.5, 6.5}) {
        for (QRectF box : boxesAround(centre, radius + (0.25 + away) * em, size)) {
            const double rightmost = m_bounds.right() - size.width() - 0.2 * em;
            box.moveLeft(std::max(m_bounds.left() + 0.2 * em, std::min(box.left(), rightmost)));
            const double total = cost(box) + 1.2 * away;
            if (total < least && !box.intersects(squareAround(centre, 0.8 * radius))) {
                least = total;
                best = box;
            }
        }
    }
    if (std::isinf(least))
        return;
    const QRectF edge = grown(best, 0.1 * em);
    const QLineF leader(centre, QPointF(std::clamp(centre.x(), edge.left(), edge.right()),
                                        std::clamp(centre.y(), edge.top(), edge.bottom())));
    if (leader.length() > radius + 0.5 * em) {
        m_canvas.painter.setPen(QPen(style.color, 0.06 * em));
        m_canvas.painter.drawLine(leader.pointAt(radius / leader.length()), leader.p2());
        avoidLine(leader.p1(), leader.p2());
    }
    write(shown, best, style);
}

void Labels::placeIfClear(const QString& text, QPointF centre, double radius, const TextStyle& style)
{
    const double em = m_canvas.em;
    const QSizeF size = m_canvas.box(text, {}, Qt::AlignCenter, style).size();
    for (const QRectF& box : boxesAround(centre, radius + 0.25 * em, size)) {
        const QRectF surroundings = box.adjusted(-em, -0.45 * em, em, 0.45 * em);
        const bool ambiguous = std::ranges::any_of(m_markers, [&](const QRectF& marker) {
            return marker.intersects(surroundings) && QLineF(marker.center(), centre).length() > 0.01 * em;
        });
        if (!ambiguous && cost(box) == 0) {
            write(text, box, style);
            return;
        }
    }
}

} // namespace ga::ui
