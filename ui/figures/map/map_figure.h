#pragma once

#include "core/profile/attention_map.h"
#include "ui/plots/figure.h"

namespace ga::ui {

/// Queries down, keys across. A cell's id is query × tokens + key, so PlotView::itemHovered tells the row.
/// With the sink hidden, its column is blank and the colours stretch over the other weights.
FigurePtr mapFigure(const AttentionMap& map, bool showSink);

/// A grid with a small map for each head. An item's id is layer × heads + head.
FigurePtr thumbnailsFigure(const MapThumbnails& thumbnails, const QString& title);

/// A token on an axis, where white space would leave a label blank.
QString tokenLabel(const std::string& token);

} // namespace ga::ui
