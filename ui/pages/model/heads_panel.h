#pragma once

#include "ui/pages/model/profile_session.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QMenu;
class QPushButton;
class QStackedWidget;
class QToolButton;

namespace ga::ui {

class DataTable;
class FilterChip;
class PlotView;
class Segmented;

/// Every head at once: as a field, by depth, or in a table. A head's id is layer × heads + head.
class HeadsPanel : public QWidget {
    Q_OBJECT

public:
    explicit HeadsPanel(const ProfileSession& session);

    void setSelection(const QList<int>& heads);

signals:
    void selectionChanged(const QList<int>& heads);
    void headOpened(int head);
    void rolesWanted();
    /// Of the table's heads, in the order shown.
    void tableWanted(const std::vector<int>& heads);
    void ablationWanted(const QList<int>& heads);

private:
    void showFile();
    void refresh();
    void showFigure(bool depth);
    void showTable();
    void fillMenu(QMenu* menu, int head);

    const ProfileSession& m_session;
    QList<int> m_selection;

    Segmented* m_view;
    QComboBox* m_measure;
    QComboBox* m_against;
    PlotView* m_plot;
    QWidget* m_tools;
    QToolButton* m_saveTable;
    QLabel* m_meaning;
    QPushButton* m_findRoles;
    FilterChip* m_layer;
    FilterChip* m_grade;
    FilterChip* m_side;
    QLabel* m_count;
    DataTable* m_table;
    QStackedWidget* m_stack;
};

} // namespace ga::ui
