#pragma once

#include "core/library/library.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QListWidget;
class QListWidgetItem;

namespace ga::ui {

/// Without their owners, wherever that leaves them distinct.
QStringList briefTitles(const std::vector<LibraryEntry>& entries);

/// The profiles to tick, with a search.
class ProfileList : public QWidget {
    Q_OBJECT

public:
    ProfileList();

    /// What was ticked stays so, if it is still there.
    void setEntries(const std::vector<LibraryEntry>& entries);
    int count() const { return static_cast<int>(m_entries.size()); }
    void setTicked(const std::vector<std::filesystem::path>& files);
    /// The earlier first, whatever the order of ticking: by step if all have one, or else by when they were
    /// measured.
    std::vector<LibraryEntry> ticked() const;

signals:
    void changed();

private:
    void toggle(QListWidgetItem* item);
    void tickShown();
    void refresh();

    std::vector<LibraryEntry> m_entries; ///< one for each row
    QLineEdit* m_search;
    QListWidget* m_list;
    QLabel* m_count;
};

} // namespace ga::ui
