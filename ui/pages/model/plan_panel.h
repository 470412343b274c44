#pragma once

#include "core/experiments/common/result_file.h"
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
struct KeptRun;

/// A cache plan on the profile's own tokens. The windows follow the slider at once; only the check runs the
/// model.
class PlanPanel : public QWidget {
    Q_OBJECT

public:
    PlanPanel(Workspace& workspace, ProfileSession& session);

    const Task& task() const { return m_checking; }
    /// Shows a checked plan of this model, until a control is moved.
    void showResult(const SavedExperiment& saved);

protected:
    void showEvent(QShowEvent* event) override;

private:
    /// Where the three controls stand.
    using Choices = std::array<int, 3>;

    Choices choices() const;
    void showChecking();
    void layOut();
    void forget();
    void takeProfile();
    PlanRequest request() const;
    void redraw();
    void estimate();
    void check();
    void finish(const KeptRun& kept);
    void exportPlan();

    Workspace& m_workspace;
    ProfileSession& m_session;
    std::shared_ptr<const Profile> m_profile; ///< null until the panel is in sight, as are the next two
    std::shared_ptr<const Evidence> m_evidence;
    bool m_knowsRecall = false; ///< the evidence is from a check, and not from the profile alone
    std::optional<SavedExperiment> m_result;
    Choices m_checkedAt;
    std::shared_ptr<const Profile> m_checkingOn;

    QSlider* m_budget;
    QLabel* m_share;
    Segmented* m_by;
    QComboBox* m_runtime;
    Readouts* m_size;
    QPushButton* m_check;
    QLabel* m_time;
    Notice* m_problem;
    Prose* m_outcome;
    Prose* m_details;
    QWidget* m_progress = nullptr;
    QPushButton* m_export;
    QPushButton* m_open;
    PlotView* m_plot;
    Task m_checking;
    Task m_timing;
};

} // namespace ga::ui
