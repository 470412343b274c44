#pragma once

#include "core/experiments/common/result_file.h"
#include "core/library/library.h"
#include "ui/pages/page.h"
#include "ui/work/task.h"

class QCheckBox;
class QComboBox;
class QPushButton;
class QStackedWidget;
class QToolButton;

namespace ga::ui {

class AnswerView;
class EmptyState;
class OverlayView;
class ProfileList;
class Segmented;
class SeriesDialog;
class SideBySideView;

/// What changed between profiles, or through a training run.
class ComparePage : public Page {
    Q_OBJECT

public:
    explicit ComparePage(Workspace& workspace);

    std::vector<const Task*> longTasks() const override { return {&m_run}; }
    bool saveReport() override;

private:
    void layOut();
    void connectControls();
    void listProfiles();
    void listAnswers();
    void takeTicks();
    /// Works out what the view in front shows of the ticked profiles.
    void compare();
    void showChanges(const Setup& setup);
    void measureMovement();
    /// `ofTicked`: the profiles stay ticked.
    void runAndShow(const Setup& setup, bool ofTicked);
    /// A result that does not come from the ticked profiles.
    void present(const ExperimentResult& result);
    void showPart(QWidget* part);
    void showEmpty(const QString& title, const QString& advice);
    std::vector<std::filesystem::path> tickedFiles() const;

    std::vector<LibraryEntry> m_ticked;
    std::vector<SavedExperiment> m_answers; ///< the library's diffs and series

    ProfileList* m_list;
    QCheckBox* m_measured;
    QComboBox* m_saved;
    QPushButton* m_follow;
    Segmented* m_view;
    QComboBox* m_a;
    QComboBox* m_b;
    QWidget* m_operands;
    QPushButton* m_report;
    QToolButton* m_save;
    EmptyState* m_empty;
    AnswerView* m_answer;
    OverlayView* m_overlay;
    SideBySideView* m_sideBySide;
    QPushButton* m_moved = nullptr;
    QStackedWidget* m_stack;
    SeriesDialog* m_dialog;
    Task m_task;

    Task m_run;
};

} // namespace ga::ui
