#pragma once

#include <QWidget>

#include <vector>

namespace ga::ui {

class Task;
class Workspace;

/// One entry of the sidebar. A page lays out and connects; it computes nothing.
class Page : public QWidget {
    Q_OBJECT

public:
    explicit Page(Workspace& workspace) : m_workspace(workspace) {}

    /// The tasks whose runs are long and the user's own. The sidebar shows their progress, and closing the
    /// window while one runs asks first.
    virtual std::vector<const Task*> longTasks() const { return {}; }
    /// Asks where to save a report of what is in view. False if there is nothing to report on.
    virtual bool saveReport() { return false; }
    /// Offered what is dropped while the page is in front. What it declines goes to Workspace::open().
    virtual bool takeDrop(const QStringList& /*paths*/) { return false; }

signals:
    /// The page asks to be brought to the front.
    void wanted();

protected:
    Workspace& workspace() const { return m_workspace; }

private:
    Workspace& m_workspace;
};

/// A page's title over one line on what it is for.
QLayout* pageHeading(const QString& title, const QString& purpose);

} // namespace ga::ui
