#pragma once

#include "ui/plots/canvas.h"

namespace ga::ui {

/// Sets the entries in rows along the top of `area`, and returns what is left of it. They get at most a third
/// of its height; any that do not fit are counted.
QRectF drawLegend(Canvas& canvas, const std::vector<LegendEntry>& entries, QRectF area);

/// The hatching of a cell whose value is not to be trusted. It leaves out the middle `clear` of the diagonal.
QList<QLineF> hatching(const Canvas& canvas, const QRectF& cell, double clear = 0);
QPen strikePen(const Canvas& canvas, const QColor& cell, double cellSize);

} // namespace ga::ui
