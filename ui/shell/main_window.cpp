#include "ui/shell/main_window.h"

#include "ui/pages/library_actions.h"
#include "ui/shell/help.h"
#include "ui/shell/message_bar.h"
#include "ui/shell/sidebar.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/plot_view.h"
#include "ui/work/task.h"

#include <QAbstractButton>
#include <QActionGroup>
#include <QApplication>
#include <QCloseEvent>
#include <QLineEdit>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QPushButton>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QStatusTipEvent>

namespace ga::ui {

namespace {

QStringList localPaths(const QMimeData* data)
{
    QStringList paths;
    for (const QUrl& url : data->urls()) {
        if (url.isLocalFile())
            paths << url.toLocalFile();
    }
    return paths;
}

PlotView* activePlot(const QWidget* page)
{
    PlotView* active = nullptr;
    for (PlotView* plot : page->findChildren<PlotView*>()) {
        if (plot->isVisible() && plot->figure() && (!active || plot == page->window()->focusWidget()))
            active = plot;
    }
    return active;
}

} // namespace

MainWindow::MainWindow()
    : m_pages(makePages(m_workspace)), m_sidebar(new Sidebar(m_pages, m_appearance)),
      m_stack(new QStackedWidget)
{
    setFont(QApplication::font()); // the window was made before m_appearance chose it
    setWindowTitle("Gamma Atlas");
    setWindowIcon(programIcon());
    setAcceptDrops(true);
    // Left to the layouts, the window would grow whenever a page needed more room for a moment.
    setMinimumSize(1180, 620);

    for (const PageEntry& entry : m_pages) {
        const int index = m_stack->addWidget(entry.page);
        entry.page->setObjectName(entry.title);
        entry.page->setFocusPolicy(Qt::ClickFocus);
        connect(entry.page, &Page::wanted, this, [this, index] { showPage(index); });
    }
    auto* messages = new MessageBar;
    QBoxLayout* content = column({{m_stack, 1}, messages}, gutter);
    content->setContentsMargins(18, 14, 18, 14);
    setCentralWidget(panel(row({m_sidebar, {content, 1}}, 0)));
    connect(m_sidebar, &Sidebar::chosen, this, &MainWindow::showPage);
    connect(&m_workspace, &Workspace::message, messages, &MessageBar::post);
    connect(&m_workspace, &Workspace::failureOutdated, messages, &MessageBar::dropFailure);

    addFileMenu();
    addEditMenu();
    addViewMenu();
    addHelpMenu();
    m_appearance.apply();
    restoreLayout();
}

MainWindow::~MainWindow()
{
    // A box that loses the focus reports its text, so that must happen while its page is whole. The pages,
    // in turn, must go before the workspace that they refer to.
    if (QWidget* focused = focusWidget())
        focused->clearFocus();
    hide();
    delete centralWidget();
}

Page* MainWindow::currentPage() const
{
    return m_pages[m_stack->currentIndex()].page;
}

void MainWindow::showPage(int index)
{
    m_stack->setCurrentIndex(index);
    m_sidebar->setCurrent(index);
    currentPage()->setFocus();
}

void MainWindow::addPlotAction(QMenu* menu, const QString& name, const QKeySequence& keys,
                               void (PlotView::*action)())
{
    menu->addAction(name, keys, this, [this, action] {
        if (PlotView* plot = activePlot(currentPage()))
            (plot->*action)();
        else
            emit m_workspace.message({"There is no figure on this page."});
    });
}

void MainWindow::addFileMenu()
{
    QMenu* menu = menuBar()->addMenu("&File");
    menu->addAction("&Add your model", QKeySequence::New, this, [this] { emit m_workspace.runWanted({}); });
    menu->addAction("&Open profiles…", QKeySequence::Open, this, [this] { askToOpen(this, m_workspace); });
    menu->addAction("Open a &folder…", {"Ctrl+Shift+O"}, this,
                    [this] { askToOpenFolder(this, m_workspace); });
    menu->addAction("&Import…", {"Ctrl+I"}, this, [this] { askToImport(this, m_workspace); });
    menu->addSeparator();
    addPlotAction(menu, "&Export the figure…", {"Ctrl+E"}, &PlotView::openExportDialog);
    menu->addAction("Save a &report…", QKeySequence::Save, this, [this] {
        if (!currentPage()->saveReport())
            emit m_workspace.message(
                {"A report is of a model, a comparison, or what you pick in the library."});
    });
    menu->addSeparator();
    menu->addAction("&Quit", {"Ctrl+Q"}, this, &QWidget::close);
}

void MainWindow::addEditMenu()
{
    QMenu* menu = menuBar()->addMenu("&Edit");
    QAction* undo = menu->addAction("&Undo the removal", QKeySequence::Undo, &m_workspace, &Workspace::undo);
    undo->setEnabled(false);
    connect(&m_workspace, &Workspace::message, undo,
            [this, undo] { undo->setEnabled(m_workspace.canUndo()); });
    addPlotAction(menu, "&Copy the figure", {"Ctrl+Shift+C"}, &PlotView::copyImage);
    menu->addAction("&Find", QKeySequence::Find, this, [this] {
        if (!currentPage()->findChild<QLineEdit*>("search"))
            showPage(
                static_cast<int>(std::ranges::find(m_pages, "Atlas", &PageEntry::title) - m_pages.begin()));
        auto* search = currentPage()->findChild<QLineEdit*>("search");
        search->setFocus();
        search->selectAll();
    });
}

void MainWindow::addViewMenu()
{
    QMenu* menu = menuBar()->addMenu("&View");
    for (int index = 0; index < m_stack->count(); ++index)
        menu->addAction(m_pages[index].title, QString("Ctrl+%1").arg(index + 1), this,
                        [this, index] { showPage(index); });
    menu->addSeparator();
    addPlotAction(menu, "Zoom &in", QKeySequence::ZoomIn, &PlotView::zoomIn);
    addPlotAction(menu, "Zoom &out", QKeySequence::ZoomOut, &PlotView::zoomOut);
    addPlotAction(menu, "&Reset the zoom", {"Ctrl+0"}, &PlotView::resetView);
    menu->addSeparator();

    QMenu* themes = menu->addMenu("&Theme");
    auto* group = new QActionGroup(themes);
    for (const char* name : {"Follow the &system", "&Light", "&Dark"}) {
        const auto mode = static_cast<Appearance::Mode>(group->actions().size());
        group->addAction(themes->addAction(name, this, [this, mode] { m_appearance.setMode(mode); }))
            ->setCheckable(true);
    }
    connect(themes, &QMenu::aboutToShow, this,
            [this, group] { group->actions().at(static_cast<int>(m_appearance.mode()))->setChecked(true); });
    menu->addAction("Read the &library again", {"F5"}, this, [this] { m_workspace.reload(); });
}

void MainWindow::addHelpMenu()
{
    QMenu* menu = menuBar()->addMenu("&Help");
    menu->addAction("&Terms", {"F1"}, this, [this] { showTerms(this); });
    menu->addAction("&Mouse and keys", this, [this] { showKeys(this); });
    menu->addAction("&About Gamma Atlas", this, [this] { showAbout(this); });
}

bool MainWindow::event(QEvent* event)
{
    if (event->type() == QEvent::StatusTip && !static_cast<QStatusTipEvent*>(event)->tip().isEmpty())
        emit m_workspace.message({static_cast<QStatusTipEvent*>(event)->tip()});
    return QMainWindow::event(event);
}

/// Qt's own order is that in which the controls were made, and some are made anew for each result.
bool MainWindow::focusNextPrevChild(bool next)
{
    const QWidgetList stops = tabStopsOf(centralWidget());
    const QWidget* focused = focusWidget();
    const auto current = std::ranges::find_if(stops, [&](const QWidget* stop) {
        const auto* option = qobject_cast<const QAbstractButton*>(stop);
        return stop->isAncestorOf(focused) ||
               (focused && option && option->group() && option->parent() == focused->parent());
    });
    const qsizetype place =
        current == stops.end() ? tabStopsOf(m_sidebar).size() : current - stops.begin() + (next ? 1 : -1);
    stops[(place + stops.size()) % stops.size()]->setFocus(next ? Qt::TabFocusReason
                                                                : Qt::BacktabFocusReason);
    window()->setAttribute(Qt::WA_KeyboardFocusChange);
    return true;
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (!localPaths(event->mimeData()).empty()) {
        event->setDropAction(Qt::CopyAction); // after a move, the file manager would delete the original
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent* event)
{
    const QStringList paths = localPaths(event->mimeData());
    if (!currentPage()->takeDrop(paths))
        m_workspace.open(paths);
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    const bool running = std::ranges::any_of(m_pages, [](const PageEntry& entry) {
        return std::ranges::any_of(entry.page->longTasks(), &Task::isRunning);
    });
    if (running && !m_mayStopRuns) {
        event->ignore();
        askBeforeClosing();
        return;
    }
    storeLayout();
    event->accept();
}

void MainWindow::askBeforeClosing()
{
    auto* question = new QMessageBox(QMessageBox::NoIcon, "A run is under way", "Stop the run and quit?",
                                     QMessageBox::NoButton, this);
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setInformativeText("The unfinished run and any queued ones are dropped. Everything in the "
                                 "library stays as it is.");
    const QPushButton* quit = question->addButton("Stop and quit", QMessageBox::DestructiveRole);
    question->setDefaultButton(question->addButton("Keep running", QMessageBox::RejectRole));
    connect(question, &QMessageBox::finished, this, [this, question, quit] {
        m_mayStopRuns = question->clickedButton() == quit;
        if (m_mayStopRuns)
            QMetaObject::invokeMethod(this, &QWidget::close, Qt::QueuedConnection);
    });
    question->open();
}

void MainWindow::restoreLayout()
{
    const QSettings settings;
    if (!restoreGeometry(settings.value("window/geometry").toByteArray()))
        resize(QSize(1440, 900).boundedTo(screen()->availableSize()));
    for (QSplitter* splitter : m_stack->findChildren<QSplitter*>())
        splitter->restoreState(settings.value("dividers/" + splitter->objectName()).toByteArray());
    const auto page = std::ranges::find(m_pages, settings.value("window/page").toString(), &PageEntry::title);
    showPage(page == m_pages.end() ? 0 : static_cast<int>(page - m_pages.begin()));
}

void MainWindow::storeLayout() const
{
    QSettings settings;
    settings.setValue("window/geometry", saveGeometry());
    settings.setValue("window/page", m_pages[m_stack->currentIndex()].title);
    for (const QSplitter* splitter : m_stack->findChildren<QSplitter*>())
        settings.setValue("dividers/" + splitter->objectName(), splitter->saveState());
}

} // namespace ga::ui
