#pragma once

#include "ui/plots/canvas.h"

namespace ga::ui {

/// Finds room for labels among what is already drawn. No two labels ever overlap: the earlier one stays.
class Labels {
public:
    Labels(Canvas& canvas, const QRectF& bounds) : m_canvas(canvas), m_bounds(bounds) {}

    void avoidMarker(const QRectF& box) { m_markers.push_back(box); }
    void avoidLine(QPointF from, QPointF to);

    /// Writes the text at the clearest of these boxes, the earliest if they tie, and returns that.
    std::optional<QRectF> placeAtBest(const QString& text, const std::vector<QRectF>& boxes,
                                      const TextStyle& style);
    /// Labels a marker, from further off and with a leader line if its surroundings are crowded.
    void placeNear(const QString& text, QPointF centre, double radius, const TextStyle& style);
    /// Labels a marker only if the text would touch nothing and could belong to no other marker.
    void placeIfClear(const QString& text, QPointF centre, double radius, const TextStyle& style);

private:
    double cost(const QRectF& box) const;
    void write(const QString& text, const QRectF& box, const TextStyle& style);

    Canvas& m_canvas;
    QRectF m_bounds;
    std::vector<QRectF> m_markers;
    std::vector<QRectF> m_lines; ///< in short pieces
    std::vector<QRectF> m_labels;
};

} // namespace ga::ui
