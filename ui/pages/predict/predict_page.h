#pragma once

#include "core/decay/prediction.h"
#include "core/model/facts.h"
#include "ui/pages/page.h"
#include "ui/work/task.h"

class QDoubleSpinBox;
class QLabel;

namespace ga::ui {

class LogSlider;
class ModelPicker;
class Notice;
class PlotView;
class Prose;

/// What θ and a length predict, with no weights, and how far each figure can be trusted.
class PredictPage : public Page {
    Q_OBJECT

public:
    explicit PredictPage(Workspace& workspace);

    bool takeDrop(const QStringList& paths) override;

private:
    void layOut();
    void readConfig();
    void showModel(const ModelFacts& model);
    void forgetModel();
    void refresh();

    /// The config's own, which the slider would round; missing if it has none. Absent while θ is set by hand.
    std::optional<double> m_modelTheta;

    ModelPicker* m_model;
    Notice* m_notice;
    LogSlider* m_theta;
    LogSlider* m_length;
    QDoubleSpinBox* m_share;
    QDoubleSpinBox* m_measured;
    QLabel* m_pade;
    QLabel* m_horizon;
    QLabel* m_window;
    Prose* m_standing;
    PlotView* m_plot;
    Task m_task;
};

} // namespace ga::ui
