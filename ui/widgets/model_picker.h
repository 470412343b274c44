#pragma once

#include "core/hub/hub.h"
#include "ui/work/task.h"

#include <QWidget>

class QComboBox;
class QLineEdit;

namespace ga::ui {

/// Names a model: a folder, a Hugging Face id with a revision, or one of those in the cache.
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
    /// Reads the cache again. It does so by itself whenever it is shown.
    void listCache();

signals:
    /// The user is typing, so what was chosen before no longer holds.
    void edited();
    /// The name is complete, or empty. Half a typed id is never reported, since looking one up asks the hub.
    void chosen();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void commit();

    QLineEdit* m_model;
    QLineEdit* m_revision;
    QComboBox* m_cache;
    std::vector<CachedModel> m_cached;
    bool m_typing = false;
    Task m_listing;
};

} // namespace ga::ui
