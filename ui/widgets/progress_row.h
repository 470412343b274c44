#pragma once

#include <QWidget>

class QLabel;
class QProgressBar;

namespace ga::ui {

class Task;

/// A task's stage and progress. It shows only while the task runs.
class ProgressRow : public QWidget {
    Q_OBJECT

public:
    explicit ProgressRow(const Task& task);
    /// With a button that cancels the task.
    static ProgressRow* cancellable(Task& task);

private:
    void showProgress(const QString& stage, double fraction);

    QLabel* m_stage;
    QProgressBar* m_bar;
};

} // namespace ga::ui
