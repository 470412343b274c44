#pragma once

#include <QWidget>

namespace ga::ui {

class Task;
class Workspace;

/// One entry of the sidebar. A page lays out and connects; it computes nothing.
class Page : public QWidget {
    Q_OBJECT

public:
    explicit Page(Workspace& workspace) : m_workspace(workspace) {}

    /// The task whose runs are long and the user's own. The sidebar shows its progress, and closing the
    /// window while it runs asks first.
    virtual const Task* longTask() const { return nullptr; }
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
