#pragma once

#include "core/profile/wording.h"
#include "ui/pages/page.h"
#include "ui/work/task.h"

#include <QDateTime>

class QComboBox;
class QListWidget;
class QListWidgetItem;
class QStackedWidget;

namespace ga::ui {

class DataTable;
class Notice;
class PlotView;
class Segmented;

/// Two or more profiles side by side, with what makes them unfit to compare.
class ComparePage : public Page {
    Q_OBJECT

public:
    explicit ComparePage(Workspace& workspace);

    struct Result {
        std::filesystem::path file;
        QDateTime modified;
        Profile profile;
        Analysis analysis;
    };
    using Results = std::vector<std::shared_ptr<const Result>>;

private:
    void layOut();
    void listProfiles();
    void tick(QListWidgetItem* item);
    void load();
    void showResults(Results results);
    void showFigure();

    std::vector<std::filesystem::path> m_files; ///< in the order in which they were ticked
    Results m_results;
    std::vector<std::string> m_titles; ///< of the results, told apart

    QListWidget* m_list;
    Notice* m_warnings;
    Segmented* m_view;
    Segmented* m_kind;
    QComboBox* m_measure;
    QComboBox* m_first;
    QComboBox* m_second;
    QWidget* m_operands;
    PlotView* m_plot;
    DataTable* m_table;
    QStackedWidget* m_right;
    QStackedWidget* m_stack;
    Task m_task;
};

} // namespace ga::ui
