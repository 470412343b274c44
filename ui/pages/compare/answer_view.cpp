#include "ui/pages/compare/answer_view.h"

#include "core/experiments/diff/report.h"
#include "ui/figures/words.h"
#include "ui/pages/compare/diff_view.h"
#include "ui/pages/compare/series_view.h"
#include "ui/pages/sharing.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/glossary.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QStackedWidget>

namespace ga::ui {

AnswerView::AnswerView(Workspace& workspace)
    : m_paragraph(new Prose), m_notes(new Notice("Warnings", Notice::Tone::Warning)), m_diff(new DiffView),
      m_series(new SeriesView), m_stack(new QStackedWidget)
{
    m_paragraph->setAccessibleName("The answer");
    m_stack->addWidget(m_diff);
    m_stack->addWidget(m_series);
    setLayout(column({m_paragraph, m_notes, {m_stack, 1}}));
    connect(m_diff, &DiffView::tableWanted, this, [this, &workspace] {
        askToSaveTable(this, workspace, "diff",
                       [result = m_result, measure = m_diff->chosen()](TableFormat format) {
                           return diffTable(result.as<DiffResult>(), format, measure);
                       });
    });
}

void AnswerView::setResult(const ExperimentResult& result)
{
    constexpr std::size_t mostNotes = 3;
    m_result = result;
    m_paragraph->setProse(textOf(result.experiment().explain(result)));
    std::vector<std::string> notes = result.provenance().notes;
    m_notes->setToolTip(notes.size() > mostNotes ? plainTip(joined(notes, "\n")) : "");
    if (notes.size() > mostNotes) {
        notes[mostNotes - 1] += " Hover here for " + std::to_string(notes.size() - mostNotes) + " more.";
        notes.resize(mostNotes);
    }
    m_notes->setLines(notes);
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
