#include "ui/pages/library/result_list.h"

#include "ui/figures/words.h"
#include "ui/pages/results/result_view.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/data_table.h"
#include "ui/widgets/layouts.h"
#include "ui/work/workspace.h"

#include <QStackedWidget>

namespace ga::ui {

ResultList::ResultList(Workspace& workspace) : m_workspace(workspace), m_stack(new QStackedWidget)
{
    using enum TableColumn::Kind;
    m_table = new DataTable(
        "Saved results",
        {{"Model", Name, [this](int id) { return TableCell{textOf(m_subjects[id])}; }},
         {"Result", Text,
          [this](int id) { return TableCell{textOf(m_results[id].result.experiment().words().title)}; }},
         {"Made", Text,
          [this](int id) { return TableCell{dateText(m_results[id].result.provenance().created)}; }}});
    QPushButton* inPlace = linkButton("Open it with its model");
    m_view = new ResultView(workspace, {inPlace});
    m_stack->addWidget(card(
        column({new EmptyState("experiments", "No saved results",
                               "What you measure on a model's page, or on Compare, is also kept here.")})));
    m_stack->addWidget(
        split("results", Qt::Horizontal, {tableCard(m_table), 4}, {card(column({m_view})), 7}));
    setLayout(column({m_stack}));

    connect(&workspace, &Workspace::changed, this, &ResultList::refresh);
    connect(m_table, &DataTable::picked, this, [this] {
        for (const int id : m_table->selected()) {
            m_picked = m_results[id];
            m_view->setResult(*m_picked);
        }
    });
    connect(inPlace, &QPushButton::clicked, this, [this] { m_workspace.showResult(m_view->shown()); });
}

void ResultList::setSearch(const QString& words)
{
    m_search = words;
    refresh();
}

void ResultList::pick(const SavedExperiment& saved)
{
    m_picked = saved;
    refresh();
}

const SavedExperiment* ResultList::picked() const
{
    return m_table->rows().empty() ? nullptr : &m_view->shown();
}

void ResultList::refresh()
{
    m_table->setRowCount(0);
    m_results = m_workspace.results();
    m_subjects.clear();
    std::vector<const ModelIdentity*> models;
    for (const SavedExperiment& one : m_results) {
        m_subjects.push_back(shortName(subjectOf(one.result.provenance())));
        models.push_back(&one.result.provenance().model);
    }
    tellApart(m_subjects, models);
    std::vector<int> shown;
    for (int id = 0; id < std::ssize(m_results); ++id) {
        const ExperimentResult& result = m_results[id].result;
        if (textOf(subjectOf(result.provenance()) + '\n' + result.experiment().words().title)
                .contains(m_search, Qt::CaseInsensitive))
            shown.push_back(id);
    }
    m_table->setRows(shown);
    m_stack->setCurrentIndex(shown.empty() ? 0 : 1);
    if (shown.empty())
        return;
    const auto picked =
        std::ranges::find_if(shown, [&](int id) { return m_picked && sameRun(m_results[id], *m_picked); });
    const int id = picked == shown.end() ? shown[0] : *picked;
    m_table->select({id});
    m_view->setResult(m_results[id]);
}

} // namespace ga::ui
