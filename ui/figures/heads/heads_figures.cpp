#include "ui/figures/heads/heads_figures.h"

#include "core/experiments/heads/report.h"
#include "ui/figures/experiment_figures.h"
#include "ui/figures/field/field_figures.h"
#include "ui/figures/phrases.h"

namespace ga::ui {

FigurePtr rolesFigure(const HeadsResult& result)
{
    return fieldFigure(roleField(result), textOf(subjectOf(result.provenance)),
                       textOf(captionOf(result.provenance)));
}

namespace {

const ExperimentFigures<HeadsResult> headsFigures{
    {"heads", "Saved head roles, as a layer × head map", "Map", rolesFigure}};

} // namespace
} // namespace ga::ui
