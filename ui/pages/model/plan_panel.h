#pragma once

#include "core/experiments/plan/plan.h"
#include "ui/pages/model/profile_session.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;
class QSlider;

namespace ga::ui {

class Notice;
class PlotView;
class Prose;
class Readouts;
class Segmented;
class Workspace;

/// A cache plan on the profile's own tokens. The windows follow the slider at once; only the check runs the
/// model.
class PlanPanel : public QWidget {
    Q_OBJECT

public:
    PlanPanel(Workspace& workspace, const ProfileSession& session);

    const Task& task() const { return m_checking; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    void layOut();
    void forget();
    void takeProfile();
    PlanRequest request() const;
    void redraw();
    void estimate();
    void check();
    void exportPlan();

    Workspace& m_workspace;
    const ProfileSession& m_session;
    std::shared_ptr<const Profile> m_profile; ///< null until the panel is in sight, as are the next two
    std::shared_ptr<const Evidence> m_evidence;
    bool m_knowsRecall = false; ///< the evidence is from a check, and not from the profile alone
    std::optional<PlanResult> m_result;
    std::filesystem::path m_resultFile;

    QSlider* m_budget;
    QLabel* m_share;
    Segmented* m_by;
    QComboBox* m_runtime;
    Readouts* m_size;
    QPushButton* m_check;
    QLabel* m_time;
    Notice* m_problem;
    Prose* m_outcome;
    QPushButton* m_export;
    QPushButton* m_open;
    PlotView* m_plot;
    Task m_checking;
    Task m_timing;
};

} // namespace ga::ui
