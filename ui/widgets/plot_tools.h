#pragma once

#include "ui/widgets/plot_view.h"

namespace ga::ui {

/// A plot with a name for screen readers. Its caption is left to the export.
PlotView* plotView(const QString& name);

/// The buttons that belong above every plot: reset the zoom, and export.
QWidget* plotTools(PlotView* plot);

} // namespace ga::ui
