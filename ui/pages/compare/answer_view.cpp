#include "ui/pages/compare/answer_view.h"

#include "core/experiments/diff/report.h"
#include "ui/figures/words.h"
#include "ui/pages/compare/diff_view.h"
#include "ui/pages/compare/series_view.h"
#include "ui/pages/sharing.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QStackedWidget>

namespace ga::ui {

AnswerView::AnswerView(Workspace& workspace)
    : m_answer(new Prose({}, "lead")), m_paragraph(new Prose({}, "muted")),
      m_notes(new Notice("Warnings", Notice::Tone::Warning)), m_diff(new DiffView), m_series(new SeriesView),
      m_stack(new QStackedWidget)
{
    m_answer->setAccessibleName("The answer");
    m_paragraph->setAccessibleName("What it shows");
    m_stack->addWidget(m_diff);
    m_stack->addWidget(m_series);
    setLayout(column({row({{m_answer, 1}, unfolder(m_paragraph)}), m_paragraph, m_notes, {m_stack, 1}}));
    connect(m_diff, &DiffView::tableWanted, this, [this, &workspace] {
        askToSaveTable(this, workspace, "diff",
                       [result = m_result, measure = m_diff->chosen()](TableFormat format) {
                           return diffTable(result.as<DiffResult>(), format, measure);
                       });
    });
}

void AnswerView::setResult(const ExperimentResult& result)
{
    m_result = result;
    m_answer->setProse(textOf(result.experiment().answer(result)));
    m_paragraph->setProse(
        textOf(result.experiment().details(result) + ' ' + captionOf(result.provenance())).trimmed());
    m_notes->setLines(result.provenance().notes);
    const bool isDiff = result.experiment().resultType() == typeid(DiffResult);
    if (isDiff)
        m_diff->setResult(result);
    else
        m_series->setResult(result);
    m_stack->setCurrentIndex(isDiff ? 0 : 1);
}

ExperimentResult AnswerView::result() const
{
    return m_stack->currentWidget() == m_diff ? m_result : m_series->shown();
}

} // namespace ga::ui
