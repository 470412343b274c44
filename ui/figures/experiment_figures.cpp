#include "ui/figures/experiment_figures.h"

#include <map>

namespace ga::ui {
namespace {

std::vector<ExperimentFigure<ExperimentResult>>& registeredFigures(std::type_index result)
{
    static std::map<std::type_index, std::vector<ExperimentFigure<ExperimentResult>>> byResult;
    return byResult[result];
}

} // namespace

const std::vector<ExperimentFigure<ExperimentResult>>& figuresOf(const Experiment& experiment)
{
    return registeredFigures(experiment.resultType());
}

void addFigure(std::type_index result, ExperimentFigure<ExperimentResult> figure)
{
    registeredFigures(result).push_back(std::move(figure));
}

} // namespace ga::ui
