#pragma once

#include "core/library/library.h"

#include <QWidget>

class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace ga::ui {

class Readouts;
class Workspace;

/// One entry of the library: its name and notes to edit, and what can be done with it.
class EntryPanel : public QWidget {
    Q_OBJECT

public:
    explicit EntryPanel(Workspace& workspace);

    void setEntry(const LibraryEntry& entry);
    void startRenaming();
    /// Saves what was typed. It happens by itself when a box loses the focus.
    void commit();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void saveCopy();

    Workspace& m_workspace;
    LibraryEntry m_entry;

    QLineEdit* m_name;
    QPlainTextEdit* m_notes;
    Readouts* m_facts;
    QPushButton* m_open;
    QPushButton* m_inAtlas;
    QPushButton* m_keep;
    QPushButton* m_remove;
};

} // namespace ga::ui
