#include "ui/widgets/progress_row.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/work/task.h"

#include <QProgressBar>

namespace ga::ui {

ProgressRow::ProgressRow(const Task& task) : m_stage(new ElidedLabel("muted")), m_bar(new QProgressBar)
{
    m_stage->setAccessibleName("Stage");
    m_bar->setAccessibleName("Progress");
    m_bar->setRange(0, 1000);
    m_bar->setTextVisible(false);
    setLayout(row({{column({m_stage, m_bar}, 4), 1}}, gutter));
    hide();

    connect(&task, &Task::started, this, [this] {
        showProgress("Starting", 0);
        show();
    });
    connect(&task, &Task::progressed, this, &ProgressRow::showProgress);
    connect(&task, &Task::ended, this, &QWidget::hide);
}

ProgressRow* ProgressRow::cancellable(Task& task)
{
    auto* progress = new ProgressRow(task);
    QPushButton* cancel = button("Cancel");
    progress->layout()->addWidget(cancel);
    connect(cancel, &QPushButton::clicked, &task, &Task::cancel);
    return progress;
}

void ProgressRow::showProgress(const QString& stage, double fraction)
{
    m_stage->setText(stage);
    m_bar->setValue(qRound(fraction * m_bar->maximum()));
}

} // namespace ga::ui
