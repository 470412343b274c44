#pragma once

#include "core/experiments/common/result_file.h"
#include "ui/pages/page.h"
#include "ui/work/task.h"

#include <QTimer>

class QComboBox;
class QLabel;
class QPushButton;
class QStackedWidget;
class QToolButton;

namespace ga::ui {

class EmptyState;
class ExperimentSetup;
class ExperimentView;
class Notice;
class Segmented;

/// Runs an experiment, keeps its result in the library, and shows the saved ones.
class ExperimentsPage : public Page {
    Q_OBJECT

public:
    explicit ExperimentsPage(Workspace& workspace);

    const Task* longTask() const override { return &m_run; }
    bool takeDrop(const QStringList& paths) override;

protected:
    void showEvent(QShowEvent* event) override;

private:
    void layOut();
    void estimate();
    void run();
    void open(const std::filesystem::path& file);
    /// Lists a result beside the library's, and brings it to the front.
    void present(SavedExperiment experiment);
    void readLibrary();
    void listResults();
    void showResult();
    void remove();
    void showOnModelPage();

    std::vector<SavedExperiment> m_saved;  ///< the library's
    std::vector<SavedExperiment> m_opened; ///< from elsewhere; one that could not be saved has no file
    std::vector<SavedExperiment> m_listed; ///< those of the experiment in sight
    std::optional<SavedExperiment> m_shown;
    std::vector<std::string> m_problems;

    Segmented* m_kind;
    ExperimentSetup* m_setup;
    QPushButton* m_start;
    QLabel* m_time;
    QLabel* m_findings;
    Notice* m_problem;
    QComboBox* m_results;
    QLabel* m_description;
    QPushButton* m_toModel;
    QToolButton* m_save;
    QToolButton* m_report;
    QToolButton* m_remove;
    ExperimentView* m_view;
    EmptyState* m_empty;
    QStackedWidget* m_stack;

    Task m_run;
    Task m_reading;
    Task m_timing;
    QTimer m_settling;
};

} // namespace ga::ui
