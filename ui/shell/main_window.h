#pragma once

#include "ui/shell/appearance.h"
#include "ui/shell/page_list.h"
#include "ui/work/workspace.h"

#include <QMainWindow>

class QStackedWidget;

namespace ga::ui {

class PlotView;
class Sidebar;

/// The sidebar, the pages and the menus. It remembers its size, its page and where its dividers are.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow();
    ~MainWindow() override;

    Workspace& workspace() { return m_workspace; }
    Page* currentPage() const;

protected:
    /// A status tip, which any widget can send, becomes a message.
    bool event(QEvent* event) override;
    bool focusNextPrevChild(bool next) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void showPage(int index);
    void addFileMenu();
    void addEditMenu();
    void addViewMenu();
    void addHelpMenu();
    /// An action on the plot that has the focus, or else on the page's first.
    void addPlotAction(QMenu* menu, const QString& name, const QKeySequence& keys,
                       void (PlotView::*action)());
    void askBeforeClosing();
    void restoreLayout();
    void storeLayout() const;

    Appearance m_appearance;
    Workspace m_workspace;
    std::vector<PageEntry> m_pages;
    Sidebar* m_sidebar;
    QStackedWidget* m_stack;
    bool m_mayStopRuns = false;
};

} // namespace ga::ui
