#include "ui/pages/compare/series_dialog.h"

#include "core/base/format.h"
#include "ui/figures/words.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/input_picker.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace ga::ui {

SeriesDialog::SeriesDialog(JobQueue& engine, QWidget* parent)
    : QDialog(parent), m_engine(engine),
      m_source(textBox("Training run", "A trainer's output folder, or a Hugging Face id")),
      m_revisions(textBox("Revisions", "Of an id, such as step1000, step2000")),
      m_input(new InputPicker(InputPicker::Theta::Fixed)), m_time(plainLabel({}, "muted")),
      m_start(primaryButton("Follow it"))
{
    setWindowTitle("Follow a training run");
    m_time->setAccessibleName("Expected time");
    m_time->setWordWrap(true);
    QToolButton* browse = iconButton("Choose the trainer's folder", "folder");
    QPushButton* cancel = button("Cancel");
    setLayout(column({form({{"Run", row({{m_source, 1}, browse}, 4)}, {"Revisions", m_revisions}}), m_input,
                      stretch, m_time, row({stretch, cancel, m_start})},
                     gutter));
    layout()->setContentsMargins(16, 16, 16, 16);
    setMinimumWidth(480);
    // Enter in a box asks for the time, and starts nothing.
    for (QPushButton* one : findChildren<QPushButton*>())
        one->setAutoDefault(false);

    connect(browse, &QToolButton::clicked, this, [this] {
        askForFiles(this, {"Choose a trainer's output folder", QFileDialog::Directory},
                    [this](const QStringList& paths) { ask(paths[0]); });
    });
    for (const QLineEdit* box : {m_source, m_revisions})
        connect(box, &QLineEdit::editingFinished, this, &SeriesDialog::estimate);
    connect(m_source, &QLineEdit::textChanged, this,
            [this](const QString& text) { m_start->setEnabled(!text.trimmed().isEmpty()); });
    connect(m_input, &InputPicker::changed, this, &SeriesDialog::estimate);
    connect(&m_timing, &Task::failed, m_time, &QLabel::setText);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(m_start, &QPushButton::clicked, this, &QDialog::accept);
    m_start->setEnabled(false);
}

void SeriesDialog::ask(const QString& folder)
{
    if (!folder.isEmpty()) {
        m_source->setText(folder);
        m_revisions->clear();
    }
    open();
    estimate();
}

Setup SeriesDialog::setup() const
{
    Setup setup = experimentNamed("series").setUp();
    *setup.settings.profile = m_input->request({});
    *setup.settings.operands.names = {m_source->text().trimmed().toStdString()};
    const Setting& revisions = *std::ranges::find(setup.settings.own, "--revisions", &Setting::flag);
    *std::get<TextValue>(revisions.value).text = m_revisions->text().trimmed().toStdString();
    return setup;
}

void SeriesDialog::estimate()
{
    m_timing.cancel();
    m_time->clear();
    m_engine.repeatWhenIdle(this, &SeriesDialog::estimate);
    if (isVisible() && m_start->isEnabled())
        m_timing.start(setup().seconds, [this](double seconds) {
            m_time->setText("It will take about " + textOf(formatSeconds(seconds)) +
                            ", download aside. Checkpoints that were measured before are not run again.");
        });
}

} // namespace ga::ui
