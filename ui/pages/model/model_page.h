#pragma once

#include "ui/pages/model/profile_session.h"
#include "ui/pages/page.h"

class QComboBox;
class QLabel;
class QPushButton;
class QStackedWidget;

namespace ga::ui {

class ExamplesPanel;
class FitPanel;
class HeadsPanel;
class MapPanel;
class PlanPanel;
class Prose;
class Readouts;
class Segmented;

/// One profile, head by head. It holds the selection that its panels share.
class ModelPage : public Page {
    Q_OBJECT

public:
    explicit ModelPage(Workspace& workspace);

    const Task* longTask() const override;

protected:
    /// A profile that comes with the program is not read until someone looks.
    void showEvent(QShowEvent* event) override;

private:
    void layOut();
    void saveTable(const std::vector<int>& cells);
    void listFiles();
    void open(const std::filesystem::path& file, const std::shared_ptr<const ExperimentResult>& result = {});
    void showFile(bool another);
    void showResult();
    void select(const QList<int>& heads);
    void ablate(const QList<int>& heads);

    ProfileSession m_session;
    std::filesystem::path m_file; ///< the one asked for, which the session may still be reading
    QList<int> m_selection;
    QList<int> m_wantedHeads; ///< to select once that file is read

    QComboBox* m_picker;
    QLabel* m_description;
    Readouts* m_headline;
    Segmented* m_tab;
    Prose* m_paragraph;
    Prose* m_notes;
    Prose* m_details;
    QPushButton* m_showDetails;
    QPushButton* m_measureAgain;
    HeadsPanel* m_heads;
    ExamplesPanel* m_examples;
    FitPanel* m_fit;
    MapPanel* m_map;
    PlanPanel* m_plan;
    QStackedWidget* m_tabs;
    QStackedWidget* m_stack;
};

} // namespace ga::ui
