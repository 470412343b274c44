#pragma once

#include "core/decay/prediction.h"
#include "core/hub/hub.h"
#include "core/model/facts.h"
#include "ui/work/task.h"

#include <QWidget>

class QDoubleSpinBox;
class QLabel;

namespace ga::ui {

class LogSlider;
class ModelPicker;
class Notice;
class Prose;

/// What θ and a length predict, with no weights, and how far each figure can be trusted.
class PredictPanel : public QWidget {
    Q_OBJECT

public:
    PredictPanel();

    void setModel(const ModelReference& model);
    /// Missing for a model without a θ.
    double predicted() const { return m_predicted; }

signals:
    void changed();

private:
    void layOut();
    void readConfig();
    void showModel(const ModelFacts& model);
    void forgetModel();
    void refresh();

    /// The config's own, which the slider would round; missing if it has none. Absent while θ is set by hand.
    std::optional<double> m_modelTheta;

    double m_predicted = noValue;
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
    Task m_task;
};

} // namespace ga::ui
