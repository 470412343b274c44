#include "app/figure_kind.h"
#include "core/base/error.h"
#include "core/experiments/result_file.h"
#include "ui/figures/experiment_figures.h"

namespace ga::app {
namespace {

template <typename Result, ui::FigurePtr (*Draw)(const Result&)>
ui::FigurePtr drawSaved(const FigureRequest& request)
{
    const ExperimentResult saved = loadExperiment(request.files[0]);
    if (!std::holds_alternative<Result>(saved))
        fail("{}: this is a result of {}, and the figure needs one of {}. Choose another kind or file.",
             request.files[0], experimentNames[saved.index()],
             experimentNames[ExperimentResult(Result()).index()]);
    return Draw(std::get<Result>(saved));
}

ui::FigurePtr drawReachCost(const FigureRequest& request)
{
    return request.files.empty() ? ui::reachCostFigure(ReachRequest().windows)
                                 : drawSaved<ReachResult, ui::reachCostFigure>(request);
}

const FigureKind sweep("sweep", "A saved θ sweep: γ beside γ_Padé, with sink mass and loss", {1, 1}, {},
                       drawSaved<SweepResult, ui::sweepFigure>);
const FigureKind reach("reach", "A saved reach: each reader's hit rate by distance", {1, 1}, {},
                       drawSaved<ReachResult, ui::reachFigure>);
const FigureKind reachAnswers("reach-answers", "A saved reach: hits, wrong and empty answers by reader",
                              {1, 1}, {}, drawSaved<ReachResult, ui::reachAnswersFigure>);
const FigureKind reachCost("reach-cost", "Comparisons by length, for the usual windows or a saved reach's",
                           {0, 1}, {}, drawReachCost);
const FigureKind windowCost("window-cost", "A saved window cost: loss and cache size by window, with D_f",
                            {1, 1}, {}, drawSaved<WindowCostResult, ui::windowCostFigure>);
const FigureKind probe("probe", "A saved probe: attention by layer and distance", {1, 1}, {},
                       drawSaved<ProbeResult, ui::probeFigure>);
const FigureKind probeReach("probe-reach", "A saved probe: every head's reach", {1, 1}, {},
                            drawSaved<ProbeResult, ui::probeReachFigure>);

} // namespace
} // namespace ga::app
