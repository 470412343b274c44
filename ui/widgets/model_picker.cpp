#include "ui/widgets/model_picker.h"

#include "core/base/format.h"
#include "ui/figures/words.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/layouts.h"

namespace ga::ui {

ModelPicker::ModelPicker(Browsing browsing)
    : m_model(textBox("Model", browsing == Browsing::Folder ? "Hugging Face id, or a folder"
                                                            : "Hugging Face id, or a config")),
      m_revision(textBox("Revision", "main")), m_cache(choice("Models in the cache"))
{
    const FileQuestion question =
        browsing == Browsing::Folder
            ? FileQuestion{"Choose a model's folder", QFileDialog::Directory}
            : FileQuestion{"Choose a model's config", QFileDialog::ExistingFile, "Configs (*.json)"};
    QToolButton* browse = iconButton(question.title, "folder");
    m_revision->setToolTip("A branch, tag or commit of an id, such as Pythia's step1000");
    m_cache->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    setLayout(
        form({{"Model", row({{m_model, 1}, browse}, 4)}, {"Revision", m_revision}, {"Cache", m_cache}}));

    for (QLineEdit* box : {m_model, m_revision}) {
        connect(box, &QLineEdit::textEdited, this, [this] {
            m_typing = true;
            emit edited();
        });
        connect(box, &QLineEdit::returnPressed, this, &ModelPicker::commit);
        connect(box, &QLineEdit::editingFinished, this, [this] {
            if (m_typing)
                commit();
        });
    }
    connect(browse, &QToolButton::clicked, this, [this, question] {
        askForFiles(this, question,
                    [this](const QStringList& paths) { setReference({paths[0].toStdString()}); });
    });
    connect(m_cache, &QComboBox::activated, this, [this](int index) {
        m_cache->setCurrentIndex(-1);
        setReference(m_cached[index].reference);
    });
}

ModelReference ModelPicker::reference() const
{
    QString model = m_model->text().trimmed();
    if (model.startsWith("~/"))
        model.replace(0, 1, QDir::homePath());
    return {model.toStdString(), m_revision->text().trimmed().toStdString()};
}

void ModelPicker::setReference(const ModelReference& reference)
{
    m_model->setText(textOf(reference.model));
    m_revision->setText(textOf(reference.revision));
    commit();
}

void ModelPicker::clear()
{
    m_typing = false;
    m_model->clear();
    m_revision->clear();
}

void ModelPicker::commit()
{
    m_typing = false;
    emit chosen();
}

void ModelPicker::showEvent(QShowEvent*)
{
    listCache();
}

void ModelPicker::listCache()
{
    m_listing.start([](const Job&) { return cachedModels(); },
                    [this](std::vector<CachedModel> models) {
                        m_cached = std::move(models);
                        m_cache->clear();
                        m_cache->setPlaceholderText(
                            m_cached.empty() ? "No model is downloaded yet"
                                             : counted(std::ssize(m_cached), "model") + " downloaded");
                        for (const auto& [reference, folder, bytes] : m_cached) {
                            const std::string at =
                                reference.revision.empty() ? "" : " @ " + reference.revision;
                            m_cache->addItem(textOf(reference.model + at + "  ·  " + formatBytes(bytes)));
                        }
                        m_cache->setEnabled(!m_cached.empty());
                    });
}

} // namespace ga::ui
