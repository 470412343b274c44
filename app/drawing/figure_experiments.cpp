// The kinds of figure that draw a saved experiment.
#include "app/drawing/figure_kind.h"
#include "core/base/error.h"
#include "core/experiments/common/result_file.h"
#include "ui/figures/experiment_figures.h"

#include <list>

namespace ga::app {
namespace {

ui::FigurePtr drawSaved(const Experiment& experiment, const ui::ExperimentFigure<ExperimentResult>& figure,
                        const FigureRequest& request)
{
    if (request.files.empty())
        return figure.drawWithoutResult();
    const ExperimentResult saved = loadExperiment(request.files[0]);
    if (&saved.experiment() != &experiment)
        fail("{}: this is a result of {}, and the figure needs one of {}. Choose another kind or file.",
             request.files[0], saved.experiment().words().name, experiment.words().name);
    return figure.draw(saved);
}

/// The figures are in a shared library, whose constants are made before this plugin's.
const std::list<FigureKind> experimentKinds = [] {
    std::list<FigureKind> kinds;
    for (const Experiment* experiment : experiments()) {
        for (const auto& figure : ui::figuresOf(*experiment))
            kinds.emplace_back(
                figure.kind, figure.summary, FigureKind::FileCount{figure.drawWithoutResult ? 0 : 1, 1},
                std::vector<std::string>(), [experiment, figure](const FigureRequest& request) {
                    return drawSaved(*experiment, figure, request);
                });
    }
    return kinds;
}();

} // namespace
} // namespace ga::app
