#pragma once

#include "core/profile/pipeline.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QSpinBox;
class QToolButton;

namespace ga::ui {

class Segmented;

/// Chooses what a model reads and how it is run. The rarer settings are folded away.
class InputPicker : public QWidget {
    Q_OBJECT

public:
    enum class Theta { Settable, Fixed };

    explicit InputPicker(Theta theta = Theta::Settable);

    /// A run of `model` with these settings.
    ProfileRequest request(const ModelReference& model) const;
    /// Text files or folders, or the file of token ids if that is the kind chosen. None restores the sample.
    void setFiles(const QStringList& paths);

    void setPrecision(Precision precision);

signals:
    void changed();

private:
    InputKind kind() const;
    /// Then the preset fixes all but the kind of input and the device.
    bool isOpenProtocol() const;
    void browse();
    void refresh();

    Segmented* m_kind;
    QLabel* m_source;
    QToolButton* m_forget;
    QWidget* m_sourceRow;
    QSpinBox* m_seed;
    Segmented* m_preset;
    Segmented* m_precision;
    QSpinBox* m_length;
    QSpinBox* m_sequences;
    QComboBox* m_device;
    QDoubleSpinBox* m_thetaScale;
    QLineEdit* m_field;
    QCheckBox* m_perDocument;
    QCheckBox* m_plainChat;
    Segmented* m_bos;
    QFormLayout* m_form;
    QStringList m_textFiles;
    QStringList m_idFile;
};

/// Whether a dropped file is named as text or a data set is, and is no saved result or table of γ's.
bool looksLikeText(const QString& path);

} // namespace ga::ui
