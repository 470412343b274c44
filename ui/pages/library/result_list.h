#pragma once

#include "core/experiments/common/result_file.h"

#include <QWidget>

class QStackedWidget;

namespace ga::ui {

class DataTable;
class ResultView;
class Workspace;

/// Every saved or opened result of an experiment, beside the one that is picked.
class ResultList : public QWidget {
    Q_OBJECT

public:
    explicit ResultList(Workspace& workspace);

    /// Lists those whose model or experiment has these words.
    void setSearch(const QString& words);
    void pick(const SavedExperiment& saved);
    /// Null if there is none.
    const SavedExperiment* picked() const;

private:
    void refresh();

    Workspace& m_workspace;
    std::vector<SavedExperiment> m_results;
    std::vector<std::string> m_subjects; ///< of the results, with different models told apart
    std::optional<SavedExperiment> m_picked;
    QString m_search;
    DataTable* m_table;
    ResultView* m_view = nullptr;
    QStackedWidget* m_stack;
};

} // namespace ga::ui
