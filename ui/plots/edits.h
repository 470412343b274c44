#pragma once

#include "ui/plots/axis.h"

namespace ga::ui {

/// The ends of an axis or a colour bar. One that is absent stays where the figure put it.
struct Limits {
    std::optional<double> low;
    std::optional<double> high;

    bool any() const { return low || high; }
};

/// What the user sets in place of a figure's own choices.
struct Edits {
    QString title;
    Limits x;
    Limits y; ///< of the first panel
    Limits colors;
    bool values = true; ///< written in the cells of a grid
    bool marks = true;  ///< in their corners
};

/// The scales that a figure lets the user limit, as it has chosen them.
struct EditableScales {
    std::optional<Scale> x;
    std::optional<Scale> y;
    std::optional<Scale> colors;
};

Scale limited(Scale scale, const Limits& limits);
/// Fails if a limit is for a scale that the figure lacks, or leaves nothing to show.
void checkEdits(const Edits& edits, const EditableScales& scales);

} // namespace ga::ui
