#pragma once

#include "core/experiments/common/experiment.h"
#include "ui/work/task.h"

#include <QDialog>

class QLabel;
class QLineEdit;

namespace ga::ui {

class InputPicker;

/// Asks for a training run and its input, and says how long its series will take.
class SeriesDialog : public QDialog {
    Q_OBJECT

public:
    SeriesDialog(JobQueue& engine, QWidget* parent);

    /// An empty path keeps the last one.
    void ask(const QString& folder);
    Setup setup() const;

private:
    void estimate();

    JobQueue& m_engine;
    QLineEdit* m_source;
    QLineEdit* m_revisions;
    InputPicker* m_input;
    QLabel* m_time;
    QPushButton* m_start;
    Task m_timing;
};

} // namespace ga::ui
