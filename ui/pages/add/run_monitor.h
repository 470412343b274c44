#pragma once

#include "ui/pages/add/run_queue.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace ga::ui {

class DataTable;
class Notice;
class PlotView;
class ProgressRow;
class Prose;
class SummaryCard;

/// The queue, and one of its runs: the heatmap as it fills, and then where to go from there.
class RunMonitor : public QWidget {
    Q_OBJECT

public:
    RunMonitor(Workspace& workspace, RunQueue& queue);

    /// The list of runs, for the page to place. It is hidden until there is one.
    QWidget* queueCard() const { return m_queueCard; }

private:
    void onChanged(int index);
    void announce(int index);
    void showRun(int index);
    void saveElsewhere();

    Workspace& m_workspace;
    RunQueue& m_queue;
    int m_shown = -1;

    DataTable* m_table;
    QWidget* m_queueCard;
    QLabel* m_name;
    QLabel* m_state;
    Prose* m_result;
    SummaryCard* m_card;
    PlotView* m_field;
    PlotView* m_layers;
    Notice* m_failure;
    Notice* m_notes;
    ProgressRow* m_progress;
    QPushButton* m_cancel;
    QPushButton* m_retry;
    QPushButton* m_save;
    QPushButton* m_inAtlas;
    QPushButton* m_open;
    QWidget* m_empty;
    QWidget* m_content;
};

} // namespace ga::ui
