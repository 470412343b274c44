#pragma once

#include "ui/plots/xy/xy_plot.h"

namespace ga::ui {

/// A named row for each value, in the order given.
struct Ranking {
    struct Row {
        QString name;
        double value = 0;
        Look look;
        Fill fill = Fill::Solid;
        QList<int> ids; ///< a click gives the first, and any of them shows the row as selected
        QString tip;
        bool strong = false;
    };

    FigureInfo info;
    Axis x;
    std::vector<Row> rows;
    std::vector<Rule> rules; ///< named in the legend. A stem joins each point to the first.
    std::vector<Zone> zones; ///< likewise named there
    std::vector<LegendEntry> legend;
    int decimals = 2; ///< of the value beside each row; −1 for none
};

/// In a wide area, the rows run on in further columns.
FigurePtr rankingFigure(Ranking ranking);

} // namespace ga::ui
