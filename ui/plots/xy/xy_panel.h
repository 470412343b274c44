#pragma once

#include "ui/plots/canvas.h"
#include "ui/plots/xy/xy_plot.h"

namespace ga::ui {

/// One panel of an XY plot after layout.
struct PanelLayout {
    QRectF box; ///< without the strips
    std::vector<QRectF> strips;
    Scale x;
    Scale y;
    std::vector<Tick> xTicks;
    std::vector<Tick> yTicks;

    QRectF whole() const { return strips.empty() ? box : box.united(strips.back()); }
};

/// Draws all that lies inside the panel's axes.
void drawPanel(Canvas& canvas, const XyPlot& plot, const Panel& panel, const PanelLayout& layout);

} // namespace ga::ui
