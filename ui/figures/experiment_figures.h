#pragma once

#include "core/experiments/common/experiment.h"
#include "ui/plots/figure.h"

namespace ga::ui {

template <typename Result>
struct ExperimentFigure {
    std::string kind;    ///< for the `figure` command
    std::string summary; ///< for its --help
    std::string title;   ///< in the window
    std::function<FigurePtr(const Result&)> draw;
    std::function<FigurePtr()> drawWithoutResult; ///< only a figure that can has it
};

/// In the order in which the window offers them.
const std::vector<ExperimentFigure<ExperimentResult>>& figuresOf(const Experiment& experiment);

void addFigure(std::type_index result, ExperimentFigure<ExperimentResult> figure);

/// A constant of this type at namespace scope gives an experiment its figures: in its tab, in a report, and
/// as kinds of the `figure` command.
template <typename Result>
struct ExperimentFigures {
    ExperimentFigures(std::initializer_list<ExperimentFigure<Result>> figures)
    {
        for (const ExperimentFigure<Result>& figure : figures) {
            const auto draw = [own = figure.draw](const ExperimentResult& result) {
                return own(result.as<Result>());
            };
            addFigure(typeid(Result),
                      {figure.kind, figure.summary, figure.title, draw, figure.drawWithoutResult});
        }
    }
};

} // namespace ga::ui
