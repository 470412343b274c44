#pragma once

#include "core/library/library.h"
#include "ui/pages/page.h"

class QLineEdit;
class QPushButton;
class QStackedWidget;

namespace ga::ui {

class DataTable;
class EntryPanel;
class Notice;
class ResultList;
class Segmented;

/// The user's profiles and imports, and the files opened beside them.
class LibraryPage : public Page {
    Q_OBJECT

public:
    explicit LibraryPage(Workspace& workspace);

    bool saveReport() override;

private:
    void layOut();
    void refresh();
    void showSelection();
    std::vector<std::filesystem::path> selectedProfiles() const;

    std::vector<LibraryEntry> m_entries; ///< the table's ids are positions in it
    std::vector<std::filesystem::path> m_selected;

    QLineEdit* m_search;
    Notice* m_problems;
    DataTable* m_table;
    EntryPanel* m_entry;
    QPushButton* m_compare;
    QStackedWidget* m_side;
    QStackedWidget* m_stack;
    Segmented* m_kind;
    ResultList* m_results;
};

} // namespace ga::ui
