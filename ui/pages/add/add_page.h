#pragma once

#include "ui/pages/add/run_queue.h"
#include "ui/pages/page.h"

class QCheckBox;
class QLabel;
class QPushButton;

namespace ga::ui {

class InputPicker;
class ModelPicker;
class Notice;
class PrecisionOffer;
class Readouts;

/// Names a model and its input, tells what a run would take, and queues it.
class AddPage : public Page {
    Q_OBJECT

public:
    explicit AddPage(Workspace& workspace);

    std::vector<const Task*> longTasks() const override { return {&m_queue.task()}; }
    bool takeDrop(const QStringList& paths) override;

private:
    void plan();
    void forgetPlan(const QString& title, const QString& advice);
    void showPlan(const ProfilePlan& plan);
    bool hasControl() const;
    void start();
    void extend(const std::filesystem::path& file);

    RunQueue m_queue;
    std::optional<ProfilePlan> m_plan;
    bool m_typing = false;
    bool m_startsWhenPlanned = false;

    ModelPicker* m_model;
    InputPicker* m_input;
    QCheckBox* m_control;
    QLabel* m_title;
    QLabel* m_description;
    Readouts* m_outlook;
    PrecisionOffer* m_offer;
    Notice* m_problem;
    QPushButton* m_start;
    Task m_planning;
    Task m_extending;
};

} // namespace ga::ui
