#pragma once

#include "ui/pages/model/profile_session.h"

#include <QWidget>

namespace ga::ui {

class ExamplesPanel;
class FitPanel;
class HeadsPanel;
class Prose;
class Workspace;

/// Every head beside the selected one's passages and fit. It holds the selection that those share.
class FieldTab : public QWidget {
    Q_OBJECT

public:
    FieldTab(Workspace& workspace, ProfileSession& session);

    void select(const QList<int>& heads);

signals:
    void headSelected(int cell);
    /// Of the selected head, on this passage if there is one.
    void mapWanted(const std::optional<ga::Example>& passage);
    void rolesWanted();
    /// By their names, as the ablation takes them.
    void ablationWanted(const QString& heads);

private:
    void showFile(bool another);
    void ablate(const QList<int>& heads);
    void saveTable(const std::vector<int>& cells);

    Workspace& m_workspace;
    const ProfileSession& m_session;
    QList<int> m_selection;
    Prose* m_hint;
    HeadsPanel* m_heads;
    ExamplesPanel* m_examples;
    FitPanel* m_fit;
};

} // namespace ga::ui
