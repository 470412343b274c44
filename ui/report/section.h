#pragma once

#include "core/experiments/common/experiment.h"
#include "ui/plots/axis.h"
#include "ui/plots/figure.h"

/// What a report says about one file. All of its text is plain text.
namespace ga::ui {

/// A field whose cells can be clicked, and the small plot that then shows.
struct ClickableField {
    struct Trace {
        QString name;
        std::vector<QPointF> points;
        PowerLaw fit; ///< drawn through the points; without one they are joined
    };

    struct Cell {
        QString text; ///< its first line is a heading
        bool faded = false;
        bool marked = false;
        std::vector<Trace> traces;
    };

    Field field;
    std::vector<Cell> cells; ///< one for each of the field's
    Axis colors;
    QString legend;
    Axis x;
    Axis y;
    int first = 0; ///< the cell that shows before any click
};

struct Section {
    QString kind;
    QString title;
    QString summary;
    std::vector<std::string> notes;
    std::optional<ClickableField> field;
    std::vector<FigurePtr> figures;
    std::vector<ResultTable> tables;
    QString method;
    QString command; ///< may be empty
    RunLines lines = {};
};

Section sectionOf(const Profile& profile, const Job& job);
Section sectionOf(const ExperimentResult& result);

} // namespace ga::ui
