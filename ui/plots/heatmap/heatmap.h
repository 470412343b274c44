#pragma once

#include "ui/plots/axis.h"
#include "ui/plots/figure.h"
#include "ui/plots/marks.h"

#include <QStringList>

#include <map>

namespace ga::ui {

/// A grid of coloured cells with row 0 on top. A cell's id is row × columns + column.
struct Heatmap {
    FigureInfo info; ///< without a `csv`, that is the grid with its labels
    int rows = 0;
    int columns = 0;
    std::vector<float> values; ///< [rows, columns]; NaN where there is none
    QString rowTitle;
    QString columnTitle;
    QStringList rowLabels; ///< without them, rows are numbered from 0
    QStringList columnLabels;
    /// The labels are words. On screen, numbers stand in until there is room for all of them.
    bool wordLabels = false;

    /// The colour bar. Values past its ends take the end's colour, and the bar gets a point there.
    Axis colors;
    std::optional<double> centre; ///< makes the scale diverge there
    int decimals = 2;             ///< of values written in cells that are large enough; −1 for none

    std::vector<bool> struck;    ///< [rows, columns], or empty: cells to fade and hatch, as not to be trusted
    QString struckName;          ///< what that means, for the legend
    QString missingName;         ///< what a cell without a value means; if empty, such cells are blank
    std::optional<int> rowsDone; ///< later rows are still to come
    bool square = false;         ///< keeps the cells square
    std::function<QString(int row, int column, float value)> tip;

    struct Badge {
        QString name; ///< for the legend
        Marker marker = Marker::Circle;
        std::vector<int> cells;
        bool faint = false;     ///< drawn as a small dot, where marks would crowd out the others
        bool keepsSize = false; ///< however small the cells are, as there are few such marks
        bool opposite = false;  ///< in the other upper corner, so that a cell can have two
    };
    std::vector<Badge> badges; ///< small marks in the corner of some cells
    bool writesZeros = true;   ///< false leaves a cell of exactly 0 without its value
    QStringList gaps = {};     ///< by row, or empty: a row with a text here has no cells, and shows that

    std::map<int, QString> words = {}; ///< by cell: written in place of its value

    bool isGap(int row) const { return !gaps.empty() && !gaps[row].isEmpty(); }
};

/// Where cells would be too small to see, each block of them shows its largest value.
FigurePtr heatmapFigure(Heatmap map);

} // namespace ga::ui
