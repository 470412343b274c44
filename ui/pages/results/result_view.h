#pragma once

#include "core/experiments/common/result_file.h"

#include <QWidget>

class QBoxLayout;
class QToolButton;

namespace ga::ui {

class Notice;
class Prose;
class Workspace;

/// One result: its answer, with the rest of its words folded away, and its figures and tables, one at a time.
class ResultView : public QWidget {
    Q_OBJECT

public:
    /// `actions` stand before its own buttons, which save and remove.
    ResultView(Workspace& workspace, const QWidgetList& actions);

    void setResult(const SavedExperiment& saved);
    /// There must be one.
    const SavedExperiment& shown() const { return *m_shown; }

private:
    void showViews();

    std::optional<SavedExperiment> m_shown;
    Prose* m_answer;
    Prose* m_paragraph;
    Notice* m_notes;
    QToolButton* m_remove;
    QBoxLayout* m_column;
    QWidget* m_views = nullptr; ///< made anew for each result, whose tables have columns of their own
    QString m_viewName;         ///< stays in front from one result to the next
};

} // namespace ga::ui
