#pragma once

#include "core/profile/precision_trial.h"
#include "ui/work/task.h"

#include <QWidget>

class QPushButton;

namespace ga::ui {

class Prose;

/// Before a long run: tries the faster precisions on the model, and offers the fastest that is safe.
class PrecisionOffer : public QWidget {
    Q_OBJECT

public:
    explicit PrecisionOffer(JobQueue& engine);

    /// It shows only if the run is long, exact and free to be otherwise.
    void consider(const ProfileRequest& request, const ProfilePlan& plan);
    void withdraw();
    void stopTrial() { m_task.cancel(); }

signals:
    void taken(ga::Precision precision);

private:
    void showTrial(const PrecisionTrial& trial);

    ProfileRequest m_request;
    Precision m_safe = Precision::Fp32;
    Task m_task;
    Prose* m_text;
    QPushButton* m_try;
    QPushButton* m_take;
};

} // namespace ga::ui
