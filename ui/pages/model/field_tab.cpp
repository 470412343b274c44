#include "ui/pages/model/field_tab.h"

#include "core/profile/head_table.h"
#include "ui/figures/words.h"
#include "ui/pages/model/examples_panel.h"
#include "ui/pages/model/fit_panel.h"
#include "ui/pages/model/heads_panel.h"
#include "ui/pages/sharing.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace ga::ui {

FieldTab::FieldTab(Workspace& workspace, ProfileSession& session)
    : m_workspace(workspace), m_session(session), m_hint(new Prose), m_heads(new HeadsPanel(session)),
      m_examples(new ExamplesPanel(session)), m_fit(new FitPanel(workspace, session))
{
    m_hint->setAccessibleName("What it means");
    // A head's examples take the place of the hint, so the field stays where it was clicked.
    QWidget* side = panel(column(
        {card(column({m_hint})), {card(column({m_examples})), 4}, {card(column({m_fit})), 5}}, gutter));
    m_examples->parentWidget()->hide();
    setLayout(column({split("model", Qt::Horizontal, {card(column({m_heads})), 1}, {side, 1})}));

    connect(&session, &ProfileSession::opened, this, &FieldTab::showFile);
    connect(m_heads, &HeadsPanel::selectionChanged, this, &FieldTab::select);
    connect(m_heads, &HeadsPanel::headOpened, this, [this](int head) {
        select({head});
        if (m_session.profile())
            emit mapWanted({});
    });
    connect(m_heads, &HeadsPanel::rolesWanted, this, &FieldTab::rolesWanted);
    connect(m_heads, &HeadsPanel::ablationWanted, this, &FieldTab::ablate);
    connect(m_heads, &HeadsPanel::tableWanted, this, &FieldTab::saveTable);
    connect(m_examples, &ExamplesPanel::ablationWanted, this, [this] { ablate(m_selection); });
    connect(m_examples, &ExamplesPanel::mapWanted, this,
            [this](const Example& example) { emit mapWanted(example); });
    connect(m_fit, &FitPanel::modelWanted, this, [this] { select({}); });
}

void FieldTab::showFile(bool another)
{
    const bool hasCurves = m_session.profile() != nullptr;
    m_hint->setProse(hasCurves ? "Each square is one head: blue ones look far, and red ones stay near. Click "
                                 "one to see what it does."
                               : "An imported field has each head's atlas γ, but no curves to refit. Add the "
                                 "model itself to see its fits and its attention. " +
                                     joined(m_session.contents().notes, " "));
    m_fit->parentWidget()->setVisible(hasCurves);
    // A file can be replaced by one of another shape under the same name.
    const bool fits = std::ranges::all_of(
        m_selection, [&](int id) { return hasCurves && m_session.analysis().headInCell(id); });
    select(another || !fits ? QList<int>() : m_selection);
}

void FieldTab::select(const QList<int>& heads)
{
    m_selection = heads;
    m_heads->setSelection(m_selection);
    m_fit->setSelection(m_selection);
    const bool one =
        m_selection.size() == 1 && m_session.profile() && m_session.analysis().headInCell(m_selection[0]);
    if (one)
        m_examples->setHead(m_selection[0]);
    m_examples->parentWidget()->setVisible(one);
    m_hint->parentWidget()->setVisible(!one);
    if (!m_selection.empty() && m_session.profile())
        emit headSelected(m_selection.back());
}

void FieldTab::ablate(const QList<int>& heads)
{
    QStringList names;
    for (const int id : heads) {
        if (const HeadResult* head = m_session.analysis().headInCell(id))
            names << headText(head->layer, head->head);
    }
    emit ablationWanted(names.join(", "));
}

void FieldTab::saveTable(const std::vector<int>& cells)
{
    const auto textOf = [analyzer = *m_session.contents().analyzer, options = m_session.options(),
                         cells](TableFormat format) {
        const Analysis analysis = analyzer.fitWithIntervals(options);
        std::vector<HeadResult> heads(cells.size());
        std::ranges::transform(cells, heads.begin(), [&](int cell) { return *analysis.headInCell(cell); });
        return headTable(analyzer.profile(), analysis, heads, format);
    };
    askToSaveTable(this, m_workspace, "heads", textOf);
}

} // namespace ga::ui
