#include "ui/pages/compare/side_by_side_view.h"

#include "core/profile/wording.h"
#include "ui/figures/field/field_figures.h"
#include "ui/figures/fit/fit_figures.h"
#include "ui/figures/phrases.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/plot_tools.h"

namespace ga::ui {

SideBySideView::SideBySideView()
    : m_answer(new Prose({}, "lead")), m_warnings(new Notice("Warnings")),
      m_names{new ElidedLabel("heading"), new ElidedLabel("heading")},
      m_fields{plotView("Field of A"), plotView("Field of B")}, m_curves(plotView("Both curves"))
{
    m_answer->setAccessibleName("The answer");
    const auto part = [](QLabel* title, PlotView* plot, int share) {
        plot->setTitleShown(false);
        plot->setSelecting(PlotView::Selecting::None);
        plot->setMinimumWidth(160);
        return Part(card(column({row({{title, 1}, plotTools(plot)}, 0), {plot, 1}}, 0)), share);
    };
    setLayout(column({m_answer,
                      m_warnings,
                      {row({part(m_names[0], m_fields[0], 3), part(m_names[1], m_fields[1], 3),
                            part(new ElidedLabel("heading", "Their curves"), m_curves, 4)}),
                       1}}));
}

void SideBySideView::setOutlines(const Outline& a, const Outline& b)
{
    const std::vector<Compared> both{{a.profile, a.analysis}, {b.profile, b.analysis}};
    const QStringList names = distinctTitles(both);
    m_answer->setProse(textOf(whichLooksFarther(both[0], both[1])));
    m_warnings->setLines(comparisonWarnings(both, CurveKind::Pairs));
    for (const int side : {0, 1}) {
        m_names[side]->setText(names[side]);
        m_fields[side]->setFigure(fieldFigure(both[side].profile, both[side].analysis, Measure::Gamma));
    }
    m_curves->setFigure(compareFigure(both, CurveKind::Pairs));
}

} // namespace ga::ui
