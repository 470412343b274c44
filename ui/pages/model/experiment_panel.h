#pragma once

#include "core/experiments/common/result_file.h"
#include "ui/pages/model/profile_session.h"

#include <QTimer>
#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;
class QStackedWidget;

namespace ga::ui {

class ExperimentSetup;
class Notice;
class ResultView;
class Workspace;
struct KeptRun;

/// One experiment on the page's model: its newest result or, until there is one, what it would ask and its
/// settings.
class ExperimentPanel : public QWidget {
    Q_OBJECT

public:
    ExperimentPanel(Workspace& workspace, ProfileSession& session, const Experiment& experiment);

    const Task& task() const { return m_run; }
    /// Unfolds the settings, and returns them.
    ExperimentSetup& setUp();
    void run();
    void showResult(const SavedExperiment& saved);

signals:
    /// A result that has a number for every head.
    void fieldWanted(const ga::ExperimentResult& result);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void layOut();
    void connectRun();
    void estimate();
    void start(const Setup& setup);
    void finish(const KeptRun& kept);
    void listResults();
    void showState();

    Workspace& m_workspace;
    ProfileSession& m_session;
    const Experiment& m_experiment;
    std::vector<SavedExperiment> m_listed;
    std::optional<SavedExperiment> m_chosen; ///< otherwise the newest is shown
    ModelIdentity m_runningOn;

    ExperimentSetup* m_setup;
    QWidget* m_settings = nullptr;
    QPushButton* m_start;
    QLabel* m_time;
    QLabel* m_findings;
    QWidget* m_progress = nullptr;
    Notice* m_problem;
    QComboBox* m_results;
    QPushButton* m_inField;
    QPushButton* m_again;
    QPushButton* m_example;
    ResultView* m_view;
    QStackedWidget* m_stack;
    Task m_run;
    Task m_timing;
    QTimer m_settling;
};

} // namespace ga::ui
