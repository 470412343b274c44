#pragma once

#include "core/profile/field.h"
#include "core/profile/wording.h"
#include "ui/plots/figure.h"

/// Views of one number for every head. An item's id is layer × heads + head.
namespace ga::ui {

/// Layers that are not measured yet are drawn empty. The heads that have a role in `roles` are marked.
FigurePtr fieldFigure(const Profile& profile, const Analysis& analysis, Measure measure,
                      const Field* roles = nullptr);
/// Any field, such as an imported one. `origin` is the caption's sentence on where it came from.
FigurePtr fieldFigure(const Field& field, const QString& title, const QString& origin);
FigurePtr headScatter(const Profile& profile, const Analysis& analysis, Measure across, Measure up,
                      const Field* roles = nullptr);
/// `first` − `second`. Fails as difference() does.
FigurePtr differenceFigure(const Compared& first, const Compared& second, Measure measure);

/// Each layer's heads, with their median and quartiles.
FigurePtr depthFigure(const Profile& profile, const Analysis& analysis, Measure measure,
                      const Field* roles = nullptr);
FigurePtr depthFigure(const Field& field, const QString& title, const QString& origin);
/// The medians and quartiles alone, for a field that is still filling. See chartFigure().
FigurePtr layerChart(const Field& field, const QString& title);
/// The medians and quartiles of several models, by relative depth if their layer counts differ. It has no
/// ids.
FigurePtr depthFigure(const std::vector<Compared>& results, Measure measure);

} // namespace ga::ui
