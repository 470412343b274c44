#pragma once

#include "core/atlas/measurement.h"
#include "ui/plots/xy/xy_plot.h"

/// How measurements look in every view of the atlas.
namespace ga::ui {

using Measurements = std::span<const Measurement>;

/// "published", "measured" or "yours".
QString sourceText(Source source);
/// Colour and shape both give the corpus and the source; a triangle marks a short range.
Look lookOf(const Measurement& measurement);
/// With its γ, interval, grade, tip and label, but no x.
PlotPoint pointOf(Measurements measurements, int index);
/// Sorts points, whose ids index `measurements`, into a series for each look. The user's come last.
std::vector<Series> seriesOf(Measurements measurements, const std::vector<PlotPoint>& points);
/// Explains those of the colours, shapes and fills that occur.
std::vector<LegendEntry> atlasLegend(Measurements measurements);

struct Spread {
    double pitch = 0; ///< between lanes
    double width = 0; ///< of all the lanes of one group, at most
    bool log = false; ///< if so, both are in decades
};

/// Gives points that would stand within a few lanes of each other a lane each, so that their intervals can be
/// told apart. The user's get the middle ones. Returns a bracket for each such group.
std::vector<Bracket> spreadSideways(Measurements measurements, std::vector<PlotPoint>& points, Spread spread);

/// Tints the phases along y (Horizontal) or x, and rules γ = 1.
void addPhases(Panel& panel, Qt::Orientation orientation);

/// An untrained model is in Phase A too, so every view that tints the phases has this.
Rule baselineRule(Qt::Orientation orientation);

QString creditOf(Measurements measurements);
/// Its subtitle is headlineSentence(), and it exports the measurements as tables. The caption has the
/// protocol, `notes` and the credit.
FigureInfo atlasInfo(Measurements measurements, const QString& name, const QString& title,
                     const QString& notes);

} // namespace ga::ui
