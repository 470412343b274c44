#pragma once

#include "core/experiments/result.h"

#include <QWidget>

#include <functional>

class QDoubleSpinBox;
class QFormLayout;
class QLineEdit;
class QSpinBox;

namespace ga::ui {

class InputPicker;
class ModelPicker;
class Segmented;

/// In the order of ExperimentResult's alternatives.
enum class ExperimentKind { Sweep, Reach, WindowCost, Probe };

/// The settings of all four experiments, of which it shows those of one. They share the model.
class ExperimentSetup : public QWidget {
    Q_OBJECT

public:
    using Work = std::function<ExperimentResult(const Job&)>;

    ExperimentSetup();

    void setKind(ExperimentKind kind);
    /// The run that the settings describe, which owns all it needs. Fails if they cannot be read.
    Work work() const;
    /// Takes a model's folder, or else the streams or the text of the experiment in sight.
    bool takeFiles(const QStringList& paths);

private:
    void refresh();
    bool usesModel() const;
    ReachRequest reachRequest(const ModelReference& model) const;

    ExperimentKind m_kind = ExperimentKind::Sweep;

    ModelPicker* m_model;
    InputPicker* m_input;
    QLineEdit* m_scales;
    Segmented* m_reader;
    QLineEdit* m_readerWindows;
    QLineEdit* m_decays;
    QLineEdit* m_streams;
    QWidget* m_streamsRow;
    QSpinBox* m_count;
    QLineEdit* m_fillers;
    QSpinBox* m_distractors;
    QLineEdit* m_windows;
    QDoubleSpinBox* m_tolerance;
    Segmented* m_sink;
    QLineEdit* m_distances;
    QSpinBox* m_trials;
    QSpinBox* m_seed;
    QFormLayout* m_form;
};

} // namespace ga::ui
