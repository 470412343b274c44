#include "ui/widgets/plot_tools.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"

namespace ga::ui {

PlotView* plotView(const QString& name)
{
    auto* plot = new PlotView;
    plot->setAccessibleName(name);
    plot->setCaptionShown(false);
    return plot;
}

QWidget* plotTools(PlotView* plot)
{
    QToolButton* reset = iconButton("Reset the zoom", "reset");
    QToolButton* save = iconButton("Export " + plot->accessibleName().toLower(), "export");
    QObject::connect(reset, &QToolButton::clicked, plot, &PlotView::resetView);
    QObject::connect(save, &QToolButton::clicked, plot, &PlotView::openExportDialog);
    return panel(row({reset, save}, 0));
}

} // namespace ga::ui
