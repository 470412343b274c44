#include "ui/pages/add/precision_offer.h"

#include "core/base/format.h"
#include "ui/format.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/progress_row.h"

#include <QPushButton>

namespace ga::ui {

PrecisionOffer::PrecisionOffer(JobQueue& engine)
    : m_task(engine), m_text(new Prose({}, "muted")), m_try(button("Try it")), m_take(button("Use it"))
{
    m_text->setAccessibleName("Faster precision");
    setLayout(column({row({{m_text, 1}, m_try, m_take}), ProgressRow::cancellable(m_task)}));
    hide();
    connect(m_try, &QPushButton::clicked, this, [this] {
        m_task.start([request = m_request](const Job& job) { return tryPrecisions(request, job); },
                     [this](const PrecisionTrial& trial) { showTrial(trial); });
    });
    connect(&m_task, &Task::started, m_try, [this] { m_try->setEnabled(false); });
    connect(&m_task, &Task::ended, m_try, [this] { m_try->setEnabled(true); });
    connect(&m_task, &Task::failed, m_text, [this](const QString& failure) { m_text->setProse(failure); });
    connect(m_take, &QPushButton::clicked, this, [this] { emit taken(m_safe); });
}

void PrecisionOffer::consider(const ProfileRequest& request, const ProfilePlan& plan)
{
    constexpr double longRun = 60;
    m_request = request;
    m_text->setProse(textOf(formatted("A lower precision may save much of that time. A trial of about {} "
                                      "shows whether it is safe for this model.",
                                      formatSeconds(trialSeconds(plan)))));
    m_try->show();
    m_take->hide();
    setVisible(plan.estimate.seconds > longRun && request.engine.precision == Precision::Fp32 &&
               !request.model.stream && request.input.preset != Preset::Atlas);
}

void PrecisionOffer::withdraw()
{
    stopTrial();
    hide();
}

void PrecisionOffer::showTrial(const PrecisionTrial& trial)
{
    m_safe = trial.precision;
    m_text->setProse(textOf(trial.sentence));
    m_try->hide();
    m_take->setText(QString("Use ") + nameOf(m_safe));
    m_take->setVisible(m_safe != Precision::Fp32);
}

} // namespace ga::ui
