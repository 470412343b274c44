#pragma once

#include "core/atlas/measurement.h"
#include "ui/plots/xy_plot.h"

/// How measurements look in every view of the atlas.
namespace ga::ui {

using Measurements = std::span<const Measurement>;

/// Colour and shape both give the corpus and the source; a triangle marks a short range.
Look lookOf(const Measurement& measurement);
/// With its γ, interval, grade, tip and label, but no x.
PlotPoint pointOf(Measurements measurements, int index);
/// Sorts points, whose ids index `measurements`, into a series for each look. The user's come last.
std::vector<Series> seriesOf(Measurements measurements, const std::vector<PlotPoint>& points);
/// Explains those of the colours, shapes and fills that occur.
std::vector<LegendEntry> atlasLegend(Measurements measurements);

/// Gives the points that share an x lanes of their own, `pitch` apart but no more than `width` in all, so
/// that their intervals can be told apart. On a log axis both are in decades.
void spreadSideways(std::vector<PlotPoint>& points, double pitch, double width, bool log);

/// Tints the phases along y (Horizontal) or x, and rules γ = 1.
void addPhases(Panel& panel, Qt::Orientation orientation);

/// The protocol, then `notes`, then the credit.
QString atlasCaption(Measurements measurements, const QString& notes);
/// Counts the measurements in the subtitle, and exports them as tables.
FigureInfo atlasInfo(Measurements measurements, const QString& name, const QString& title,
                     const QString& notes);

} // namespace ga::ui
