#pragma once

#include "core/experiments/plan/plan.h"
#include "ui/plots/figure.h"

namespace ga::ui {

/// The windows as a layer × head map. `origin` is the caption's sentence on where they came from.
FigurePtr windowsFigure(const CachePlan& plan, const QString& title, const QString& origin);
FigurePtr planFigure(const PlanResult& result);
/// Perplexity and recall against the size of the cache.
FigurePtr planCostFigure(const PlanResult& result);

} // namespace ga::ui
