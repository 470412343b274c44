#pragma once

#include "core/profile/attention_map.h"
#include "ui/plots/figure.h"

namespace ga::ui {

/// Queries down, keys across. A cell's id is query × tokens + key, so PlotView::itemHovered tells the row.
/// With the sink hidden, its column is blank and the colours stretch over the other weights.
FigurePtr mapFigure(const AttentionMap& map, bool showSink);

} // namespace ga::ui
