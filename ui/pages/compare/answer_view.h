#pragma once

#include "core/experiments/common/experiment.h"

#include <QWidget>

class QStackedWidget;

namespace ga::ui {

class DiffView;
class Notice;
class Prose;
class SeriesView;
class Workspace;

/// A diff or a series: what it means, what speaks against it, and its own view.
class AnswerView : public QWidget {
    Q_OBJECT

public:
    explicit AnswerView(Workspace& workspace);

    void setResult(const ExperimentResult& result);
    /// As it is shown. There must be one.
    ExperimentResult result() const;

private:
    ExperimentResult m_result;
    Prose* m_answer;
    Prose* m_paragraph;
    Notice* m_notes;
    DiffView* m_diff;
    SeriesView* m_series;
    QStackedWidget* m_stack;
};

} // namespace ga::ui
