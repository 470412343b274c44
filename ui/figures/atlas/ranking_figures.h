#pragma once

#include "core/library/standing.h"
#include "ui/figures/atlas/atlas_marks.h"

namespace ga::ui {

/// A row for each model of rankingOf(). Its id is the index of its first measurement.
FigurePtr rankingFigure(Measurements measurements, bool withMeasured = false);

/// A run among the models that it is ranked with. Null if it has no rank.
FigurePtr standingFigure(const Standing& standing, const QString& name);

} // namespace ga::ui
