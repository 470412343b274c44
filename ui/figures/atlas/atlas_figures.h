#pragma once

#include "core/atlas/measurement.h"
#include "ui/plots/figure.h"

/// Views of any set of measurements, even an empty one. In all of them an item's id is its index in
/// `measurements`, and the figure exports that table as LaTeX or Markdown too.
namespace ga::ui {

enum class ScatterAxis { Theta, Parameters };

/// γ against θ or size, with intervals, the phases and γ_Padé.
FigurePtr scatterFigure(std::span<const Measurement> measurements, ScatterAxis axis = ScatterAxis::Theta);
/// A block for each measurement, with the median and γ = 1.
FigurePtr histogramFigure(std::span<const Measurement> measurements);
/// γ, log θ and R² in a box that spins.
FigurePtr cloudFigure(std::span<const Measurement> measurements);
/// Measured γ against γ_Padé, with its median error beside a constant guess's.
FigurePtr padeFigure(std::span<const Measurement> measurements);
/// The same with a rule at the user's own prediction.
FigurePtr markedPadeFigure(std::span<const Measurement> measurements, double predicted);
/// A point for each model that has both corpora. A click gives its text measurement.
FigurePtr textRandomFigure(std::span<const Measurement> measurements);
/// The scatter with γ_Padé drawn for this length, and the prediction for this θ marked on it.
FigurePtr predictionFigure(std::span<const Measurement> measurements, double theta, int length);

} // namespace ga::ui
