#pragma once

#include "core/profile/analysis.h"
#include "ui/plots/figure.h"

#include <QStringList>

namespace ga::ui {

struct ExampleGroup {
    QString title;
    std::vector<Example> examples;
    QString sign = {}; ///< before each weight
};

/// Each example is a line, with the query and the key marked in their passages. Where not all fit, each group
/// shows its first few. An item's id counts through all the groups. `footer` has a line for each list of
/// tokens, and one that ends in a space is left out.
FigurePtr passagesFigure(FigureInfo info, const std::vector<ExampleGroup>& groups, const Excerpts& excerpts,
                         QStringList footer);

/// Its strongest examples, and then its far ones. Null if the profile has none.
FigurePtr examplesFigure(const Profile& profile, const HeadResult& head);

} // namespace ga::ui
