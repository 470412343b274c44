#include "ui/pages/library/entry_panel.h"

#include "ui/figures/words.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/work/workspace.h"

#include <QPlainTextEdit>

namespace ga::ui {

EntryPanel::EntryPanel(Workspace& workspace)
    : m_workspace(workspace), m_name(textBox("Name", "The model's own name")), m_notes(new QPlainTextEdit),
      m_facts(new Readouts("Entry")), m_open(primaryButton("Open its page")),
      m_inAtlas(button("Show in the atlas")), m_keep(button("Add to the library")),
      m_remove(button("Remove", "remove"))
{
    m_notes->setAccessibleName("Notes");
    m_notes->setPlaceholderText("Anything to remember about this run");
    m_notes->setTabChangesFocus(true);
    m_notes->setAcceptDrops(false);
    m_notes->setMaximumHeight(180);
    m_notes->installEventFilter(this);
    QPushButton* save = button("Save a copy…");
    setLayout(column({column({plainLabel("Name", "muted"), m_name}, 3),
                      column({plainLabel("Notes", "muted"), m_notes}, 3), m_facts, stretch, m_keep,
                      row({m_open, m_inAtlas}), row({save, m_remove})},
                     10));

    connect(m_name, &QLineEdit::editingFinished, this, &EntryPanel::commit);
    // Buttons leave the focus where it is, so each saves what was typed first.
    for (const QPushButton* action : findChildren<QPushButton*>())
        connect(action, &QPushButton::clicked, this, &EntryPanel::commit);
    connect(m_open, &QPushButton::clicked, this, [this] { emit m_workspace.profileWanted(m_entry.file); });
    connect(m_inAtlas, &QPushButton::clicked, this,
            [this] { emit m_workspace.measurementWanted(m_entry.measurements[0].key); });
    connect(m_keep, &QPushButton::clicked, this, [this] { m_workspace.add({m_entry.file}); });
    connect(m_remove, &QPushButton::clicked, this, [this] { m_workspace.remove(m_entry.file); });
    connect(save, &QPushButton::clicked, this, &EntryPanel::saveCopy);
}

void EntryPanel::setEntry(const LibraryEntry& entry)
{
    if (entry.file != m_entry.file)
        commit();
    // The library is read again at any moment, which must not disturb typing or undo a change under way.
    const bool settled = entry.file != m_entry.file || !m_workspace.isBusy();
    m_entry = entry;
    if (settled && !m_name->isModified() && m_name->text() != textOf(entry.title))
        m_name->setText(textOf(entry.title));
    if (settled && !m_notes->document()->isModified() && m_notes->toPlainText() != textOf(entry.annotation))
        m_notes->setPlainText(textOf(entry.annotation));

    const bool kept = m_workspace.inLibrary(entry.file);
    m_facts->setReadouts({
        {"Model",
         entry.model.empty() ? counted(std::ssize(entry.measurements), "measurement") : textOf(entry.model)},
        {"Input", textOf(entry.input)},
        {"Made", dateText(entry.created)},
        {"File", kept ? "In the library" : "Opened where it is",
         pathText(kept ? entry.file.filename() : entry.file)},
    });
    m_open->setVisible(entry.kind != EntryKind::ImportedTable);
    m_inAtlas->setVisible(!entry.measurements.empty());
    m_keep->setVisible(!kept);
    m_remove->setText(kept ? " Remove" : " Close");
}

void EntryPanel::startRenaming()
{
    m_name->setFocus();
    m_name->selectAll();
}

void EntryPanel::commit()
{
    const std::filesystem::path file = m_entry.file;
    if (m_name->isModified())
        m_workspace.change(
            [file, label = m_name->text().trimmed().toStdString()] { renameEntry(file, label); });
    if (m_notes->document()->isModified())
        m_workspace.change(
            [file, notes = m_notes->toPlainText().toStdString()] { annotateEntry(file, notes); });
    m_name->setModified(false);
    m_notes->document()->setModified(false);
}

bool EntryPanel::eventFilter(QObject*, QEvent* event)
{
    if (event->type() == QEvent::FocusOut)
        commit();
    return false;
}

void EntryPanel::hideEvent(QHideEvent*)
{
    commit();
}

void EntryPanel::saveCopy()
{
    const std::filesystem::path file = m_entry.file;
    const FileQuestion question{"Save a copy", QFileDialog::AnyFile, {}, textOf(file.filename().native())};
    askForFiles(this, question, [this, file](const QStringList& paths) {
        const std::filesystem::path copy = paths[0].toStdString();
        m_workspace.change([file, copy] { copyEntry(file, copy); },
                           [this, copy] { emit m_workspace.message({"Saved " + pathText(copy) + '.'}); });
    });
}

} // namespace ga::ui
