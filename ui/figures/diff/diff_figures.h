#pragma once

#include "core/experiments/diff/diff.h"
#include "ui/plots/figure.h"

namespace ga::ui {

/// Ids are layer × heads + head, as in any field.
FigurePtr diffFigure(const DiffResult& result, Measure measure);
/// The surest heads' shifts, with their intervals, beside the model's.
FigurePtr diffRankFigure(const DiffResult& result);
/// One head's pairs curve in A and in B.
FigurePtr diffFitFigure(const DiffResult& result, const HeadDiff& head);

/// How much of each head's attention moved. Fails unless the diff has that, as does leadingHead().
FigurePtr movedFigure(const DiffResult& result);
const MovedHead& leadingHead(const DiffResult& result);
FigurePtr gainsFigure(const DiffResult& result, const MovedHead& head);
/// A's map, B's, and their difference.
FigurePtr mapsFigure(const DiffResult& result, const MovedHead& head);

} // namespace ga::ui
