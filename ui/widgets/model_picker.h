#pragma once

#include "core/source/stores/local_models.h"
#include "ui/work/task.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLineEdit;
class QPushButton;

namespace ga::ui {

/// Names a model: a folder or a file, a Hugging Face id with a revision, or one of those on this machine.
class ModelPicker : public QWidget {
    Q_OBJECT

public:
    enum class Browsing { Folder, ConfigFile };

    explicit ModelPicker(Browsing browsing = Browsing::Folder);

    /// Its `model` is empty until there is one.
    ModelReference reference() const;
    /// Emits `chosen`.
    void setReference(const ModelReference& reference);
    /// Empties the boxes, and emits nothing.
    void clear();
    /// Looks for the models on this machine again. It does so by itself whenever it is shown.
    void listModels();
    /// Unfolds the boxes for an adapter's base and for a tokenizer.
    void showMore();

    /// Takes what is typed as complete.
    void commit();

signals:
    /// The user is typing, so what was chosen before no longer holds.
    void edited();
    /// The name is complete, or empty. Half a typed id is never reported, since looking one up asks the hub.
    void chosen();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void offer(const std::vector<LocalModel>& models);

    QLineEdit* m_model;
    QLineEdit* m_revision;
    QLineEdit* m_base;
    QLineEdit* m_tokenizer;
    QCheckBox* m_stream;
    QComboBox* m_local;
    QPushButton* m_more;
    QWidget* m_rare;
    std::vector<ModelReference> m_offered; ///< by the items of m_local
    bool m_typing = false;
    Task m_listing;
};

} // namespace ga::ui
