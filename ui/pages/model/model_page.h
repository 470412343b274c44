#pragma once

#include "core/experiments/common/result_file.h"
#include "ui/pages/model/profile_session.h"
#include "ui/pages/page.h"

class QComboBox;
class QLabel;
class QStackedWidget;

namespace ga::ui {

class ExperimentPanel;
class FieldTab;
class MapPanel;
class PlanPanel;
class Segmented;

/// Everything about one model, in four parts: its overview, heads, context and cache.
class ModelPage : public Page {
    Q_OBJECT

public:
    explicit ModelPage(Workspace& workspace);

    std::vector<const Task*> longTasks() const override;
    bool saveReport() override;
    bool takeDrop(const QStringList& paths) override;

protected:
    /// A profile that comes with the program is not read until someone looks.
    void showEvent(QShowEvent* event) override;

private:
    struct Tab {
        int part = 0;
        QString title;
        QWidget* panel = nullptr;
        std::string experiment = {}; ///< its name, if it is one's
    };

    void addTabs();
    void layOut();
    void connectPanels();
    void connectRequests();
    void showTab(const QWidget* panel);
    /// Brings the experiment's tab to the front. Null for the plan, which has a panel of its own.
    ExperimentPanel* showExperiment(const std::string& name);
    void showChosenTab();
    void listFiles();
    /// Calls `then` once the file is read.
    void open(const std::filesystem::path& file, std::function<void()> then = {},
              const std::shared_ptr<const ExperimentResult>& result = {});
    void showFile();

    ProfileSession m_session;
    std::filesystem::path m_file; ///< the one asked for, which the session may still be reading
    std::string m_digest;         ///< of that file, when it was opened
    std::function<void()> m_whenOpen;
    std::vector<Tab> m_tabs; ///< part by part

    QComboBox* m_picker;
    QLabel* m_description;
    Segmented* m_part;
    std::vector<Segmented*> m_tabChoices; ///< by part
    FieldTab* m_field;
    MapPanel* m_map;
    PlanPanel* m_plan;
    QStackedWidget* m_panels;
    QStackedWidget* m_stack;
};

} // namespace ga::ui
