#pragma once

#include "core/experiments/series/series.h"
#include "ui/plots/figure.h"

namespace ga::ui {

/// These three are made by chartFigure(). An item's id is the place of its point.
FigurePtr seriesFigure(const SeriesResult& result);
FigurePtr layerPathsFigure(const SeriesResult& result);
/// `heads` are places in the result's.
FigurePtr headPathsFigure(const SeriesResult& result, const std::vector<std::size_t>& heads);
FigurePtr seriesFieldFigure(const SeriesResult& result, std::size_t point);

} // namespace ga::ui
