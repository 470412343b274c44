#include "ui/pages/library/library_page.h"

#include "ui/figures/words.h"
#include "ui/pages/library/entry_panel.h"
#include "ui/pages/library/result_list.h"
#include "ui/pages/library_actions.h"
#include "ui/pages/sharing.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/data_table.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/work/workspace.h"

#include <QShortcut>
#include <QStackedWidget>

namespace ga::ui {

namespace {

std::vector<TableColumn> entryColumns(const std::vector<LibraryEntry>& entries, const Workspace& workspace)
{
    using enum TableColumn::Kind;
    return {
        {"Name", Name, [&](int id) { return TableCell{textOf(entries[id].title)}; }},
        {"Input", Text, [&](int id) { return TableCell{textOf(entries[id].input)}; }},
        {"γ", Number, [&](int id) { return numberCell(entries[id].gamma, 3); }},
        {"Grade", Text, [&](int id) { return gradeCell(entries[id].r2); }},
        {"Made", Text, [&](int id) { return TableCell{dateText(entries[id].created)}; }},
        {"Where", Text,
         [&](int id) { return TableCell{workspace.inLibrary(entries[id].file) ? "library" : "opened"}; }},
    };
}

} // namespace

LibraryPage::LibraryPage(Workspace& workspace)
    : Page(workspace), m_search(searchBox("Search the library", "Search names and notes")),
      m_problems(new Notice("Damaged files", Notice::Tone::Warning)),
      m_table(new DataTable("Entries", entryColumns(m_entries, workspace))),
      m_entry(new EntryPanel(workspace)), m_compare(primaryButton("Compare them")),
      m_side(new QStackedWidget), m_stack(new QStackedWidget),
      m_kind(new Segmented("Kind", {"Profiles", "Results"})), m_results(new ResultList(workspace))
{
    layOut();
    connect(&workspace, &Workspace::changed, this, &LibraryPage::refresh);
    connect(&workspace, &Workspace::entryWanted, this, [this](const std::filesystem::path& file) {
        m_selected = {file};
        m_kind->setCurrent(0);
        m_search->clear();
        emit wanted();
        refresh();
    });
    connect(&workspace, &Workspace::resultWanted, this,
            [this](const std::filesystem::path& profile, const SavedExperiment& saved) {
                if (!profile.empty())
                    return;
                if (m_results->isVisible() && m_results->picked() && sameRun(*m_results->picked(), saved) &&
                    saved.result.provenance().hasModel())
                    emit this->workspace().message(
                        {"The library has no profile of this model.", false, "Profile it", [this, saved] {
                             emit this->workspace().runWanted(referenceTo(saved.result.provenance().model));
                         }});
                m_search->clear();
                m_kind->setCurrent(1);
                m_results->pick(saved);
                emit wanted();
            });
    connect(m_kind, &Segmented::changed, this, &LibraryPage::refresh);
    connect(m_search, &QLineEdit::textChanged, this, [this](const QString& words) {
        m_results->setSearch(words.trimmed());
        refresh();
    });
    connect(m_table, &DataTable::picked, this, [this] {
        m_selected.clear();
        for (const int id : m_table->selected())
            m_selected.push_back(m_entries[id].file);
        showSelection();
    });
    connect(m_table, &DataTable::opened, this, [this](int id) {
        if (m_entries[id].kind != EntryKind::ImportedTable)
            emit this->workspace().profileWanted(m_entries[id].file);
    });
    connect(m_compare, &QPushButton::clicked, this,
            [this] { emit this->workspace().comparisonWanted(selectedProfiles()); });

    const auto removeSelected = [this] {
        for (const int id : m_table->selected())
            this->workspace().remove(m_entries[id].file);
    };
    new QShortcut(QKeySequence::Delete, m_table, this, removeSelected, Qt::WidgetShortcut);
    new QShortcut(Qt::Key_F2, m_table, m_entry, &EntryPanel::startRenaming, Qt::WidgetShortcut);
}

void LibraryPage::layOut()
{
    QPushButton* open = button("Open…");
    QPushButton* folder = button("Open a folder…", "folder");
    QPushButton* import = button("Import…", "import");
    import->setToolTip(
        "CSV tables of measurements, and the result and γ-field files of the atlas author's tool");
    connect(open, &QPushButton::clicked, this, [this] { askToOpen(this, workspace()); });
    connect(folder, &QPushButton::clicked, this, [this] { askToOpenFolder(this, workspace()); });
    connect(import, &QPushButton::clicked, this, [this] { askToImport(this, workspace()); });

    m_table->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_search->setMaximumWidth(260);
    m_side->addWidget(new EmptyState("library", "Pick an entry",
                                     "Rename it, annotate it or save a copy. Pick several to compare them.",
                                     {m_compare}));
    m_side->addWidget(m_entry);
    m_side->setMinimumWidth(280);
    auto* where = new ElidedLabel("caption", "Kept in " + pathText(workspace().folder()));
    where->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    QWidget* list = tableCard(m_table);

    m_stack->addWidget(
        nothingToShow(workspace(), "library", "Your library is empty",
                      "Every model that you profile is kept here. You can also drop profiles, a "
                      "folder of them or a table of measurements on the window."));
    m_stack->addWidget(split("library", Qt::Horizontal, {list, 7}, {card(column({m_side})), 3}));
    m_stack->addWidget(m_results);
    setLayout(column({row({{pageHeading("Library", "Your profiles, imported measurements and results."), 1},
                           open,
                           folder,
                           import}),
                      row({m_kind, {m_search, 1}, {where, 1}}, gutter),
                      m_problems,
                      {m_stack, 1}},
                     gutter));
}

bool LibraryPage::saveReport()
{
    if (m_results->isVisible() && m_results->picked())
        askToReport(this, workspace(), {}, m_results->picked()->result);
    else if (!m_results->isVisible() && !selectedProfiles().empty())
        askToReport(this, workspace(), selectedProfiles());
    else
        return false;
    return true;
}

void LibraryPage::refresh()
{
    m_table->setRowCount(0);
    m_entries = workspace().contents().entries;
    std::vector<int> shown;
    std::vector<int> selected;
    for (int id = 0; id < std::ssize(m_entries); ++id) {
        const LibraryEntry& entry = m_entries[id];
        const QString words =
            textOf(entry.title + '\n' + entry.model + '\n' + entry.input + '\n' + entry.annotation);
        if (words.contains(m_search->text().trimmed(), Qt::CaseInsensitive))
            shown.push_back(id);
        if (std::ranges::count(m_selected, entry.file) > 0)
            selected.push_back(id);
    }
    m_table->setRows(shown);
    m_table->select(selected);
    m_problems->setLines(workspace().contents().problems);
    m_stack->setCurrentIndex(m_kind->current() == 1 ? 2 : m_entries.empty() ? 0 : 1);
    showSelection();
}

void LibraryPage::showSelection()
{
    const std::vector<int> selected = m_table->selected();
    if (selected.size() == 1)
        m_entry->setEntry(m_entries[selected[0]]);
    m_side->setCurrentIndex(selected.size() == 1 ? 1 : 0);
    m_compare->setVisible(selectedProfiles().size() >= 2);
}

std::vector<std::filesystem::path> LibraryPage::selectedProfiles() const
{
    std::vector<std::filesystem::path> files;
    for (const int id : m_table->selected()) {
        if (m_entries[id].kind == EntryKind::Profile)
            files.push_back(m_entries[id].file);
    }
    return files;
}

} // namespace ga::ui
