#pragma once

#include "core/experiments/common/experiment.h"

#include <QWidget>

namespace ga::ui {

class InputPicker;
class SettingsForm;

/// The settings of one experiment: its own, and what it reads.
class ExperimentSetup : public QWidget {
    Q_OBJECT

public:
    explicit ExperimentSetup(const Experiment& experiment);

    /// The run that the settings describe, which owns all it needs. Fails if they cannot be read.
    Setup filledIn(const ModelReference& model) const;
    /// False while the experiment's stand-in is chosen.
    bool usesModel() const;
    /// Takes the file or the text that the experiment reads.
    bool takeFiles(const QStringList& paths);
    /// Of the setting that has this flag.
    void setText(const std::string& flag, const QString& text);
    /// Whether a number is half typed, so that filledIn() should wait.
    bool isTyping() const;

signals:
    void changed();

private:
    const Experiment& m_experiment;
    SettingsForm* m_form;
    InputPicker* m_input = nullptr; ///< only if it reads what a profile would
};

} // namespace ga::ui
