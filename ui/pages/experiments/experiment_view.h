#pragma once

#include "core/experiments/common/experiment.h"

#include <QWidget>

class QBoxLayout;
class QLabel;

namespace ga::ui {

class Notice;
class Prose;

/// One result: what it means, and its figures and tables, one at a time.
class ExperimentView : public QWidget {
    Q_OBJECT

public:
    ExperimentView();

    void setResult(const ExperimentResult& result);

private:
    QLabel* m_answer;
    Prose* m_paragraph;
    Notice* m_notes;
    QBoxLayout* m_column;
    QWidget* m_views = nullptr; ///< made anew for each result, whose tables have columns of their own
    QString m_viewName;         ///< stays in front from one result to the next
};

} // namespace ga::ui
