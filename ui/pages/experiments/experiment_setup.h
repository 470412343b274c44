#pragma once

#include "core/experiments/common/experiment.h"

#include <QWidget>

namespace ga::ui {

class InputPicker;
class ModelPicker;
class SettingsForm;

/// The settings of all experiments, of which it shows those of one. They share the model and the input.
class ExperimentSetup : public QWidget {
    Q_OBJECT

public:
    ExperimentSetup();

    /// By its place in experiments().
    void setExperiment(int index);
    /// The run that the settings describe, which owns all it needs. Fails if they cannot be read.
    Setup filledIn() const;
    /// Takes a model's folder, or else the file or the text that the experiment in sight reads.
    bool takeFiles(const QStringList& paths);
    /// Of the experiment in sight. `texts` are by the flags of its settings.
    void fillIn(const ModelReference& model, const std::map<std::string, QString>& texts);
    /// Whether a model's name or a number is half typed, so that filledIn() should wait.
    bool isTyping() const;

signals:
    void changed();

private:
    void refresh();

    int m_current = 0;
    bool m_typingModel = false;
    ModelPicker* m_model;
    InputPicker* m_input;
    std::vector<SettingsForm*> m_forms;
};

} // namespace ga::ui
