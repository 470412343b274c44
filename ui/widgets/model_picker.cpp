#include "ui/widgets/model_picker.h"

#include "core/base/format.h"
#include "ui/figures/words.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QAbstractItemView>
#include <QCheckBox>
#include <QStandardItemModel>

#include <algorithm>
#include <array>
#include <span>

namespace ga::ui {

namespace {

/// With the size of each download.
constexpr std::array<std::pair<const char*, std::uint64_t>, 3> smallModels{
    {{"EleutherAI/pythia-70m", 168'000'000},
     {"HuggingFaceTB/SmolLM2-135M-Instruct", 271'000'000},
     {"openai-community/gpt2", 549'000'000}}};

std::string nameIn(const QLineEdit* box)
{
    QString name = box->text().trimmed();
    if (name.startsWith("~/"))
        name.replace(0, 1, QDir::homePath());
    return name.toStdString();
}

} // namespace

ModelPicker::ModelPicker(Browsing browsing)
    : m_model(textBox("Model", "Hugging Face id, or a path")), m_revision(textBox("Revision", "main")),
      m_base(textBox("Base", "The one that the adapter names")),
      m_tokenizer(textBox("Tokenizer", "The model's own")),
      m_stream(new QCheckBox("Stream, and keep no weights")), m_local(choice("Models on this machine")),
      m_more(linkButton("More options"))
{
    m_model->setToolTip("Such as openai-community/gpt2, owner/repo:Q4_K_M, ollama:llama3.2, a GGUF file, or "
                        "the folder of a model or an adapter");
    setFocusProxy(m_model);
    m_revision->setToolTip("A branch, tag or commit of an id, such as Pythia's step1000");
    m_base->setToolTip("The model to merge an adapter onto");
    m_tokenizer->setToolTip("A model whose tokenizer to use");
    m_stream->setAccessibleName("Stream");
    m_stream->setToolTip(
        "Reads each layer from the Hub while the one before is computed, so a large model needs no disk");
    m_local->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);

    QBoxLayout* named = row({{m_model, 1}}, 2);
    const FileQuestion file =
        browsing == Browsing::Folder
            ? FileQuestion{"Choose a GGUF file", QFileDialog::ExistingFile, "GGUF (*.gguf)"}
            : FileQuestion{"Choose a model's config", QFileDialog::ExistingFile, "Configs (*.json *.gguf)"};
    for (const FileQuestion& question :
         {FileQuestion{"Choose a model's folder", QFileDialog::Directory}, file}) {
        QToolButton* browse =
            iconButton(question.title, question.mode == QFileDialog::Directory ? "folder" : "file");
        named->addWidget(browse);
        connect(browse, &QToolButton::clicked, this, [this, question] {
            askForFiles(this, question,
                        [this](const QStringList& paths) { setReference({paths[0].toStdString()}); });
        });
    }
    m_rare = panel(form({{"Base", m_base}, {"Tokenizer", m_tokenizer}, {"Download", m_stream}}));
    setLayout(
        column({form({{"Model", named}, {"At hand", m_local}, {"Revision", row({{m_revision, 1}, m_more})}}),
                m_rare}));
    m_rare->hide();
    if (browsing == Browsing::ConfigFile)
        m_more->hide();

    for (QLineEdit* box : {m_model, m_revision, m_base, m_tokenizer}) {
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
    connect(m_stream, &QCheckBox::clicked, this, &ModelPicker::commit);
    connect(m_more, &QPushButton::clicked, this, [this] {
        m_rare->setVisible(m_rare->isHidden());
        m_more->setText(m_rare->isHidden() ? "More options" : "Fewer options");
    });
    connect(m_local, &QComboBox::activated, this, [this](int index) {
        m_local->setCurrentIndex(-1);
        setReference(m_offered[index]);
    });
}

ModelReference ModelPicker::reference() const
{
    return {nameIn(m_model), m_revision->text().trimmed().toStdString(), nameIn(m_base), nameIn(m_tokenizer),
            m_stream->isChecked()};
}

void ModelPicker::setReference(const ModelReference& reference)
{
    m_model->setText(textOf(reference.model));
    m_revision->setText(textOf(reference.revision));
    m_base->setText(textOf(reference.base));
    m_tokenizer->setText(textOf(reference.tokenizer));
    m_stream->setChecked(reference.stream);
    if (!reference.base.empty() || !reference.tokenizer.empty() || reference.stream)
        showMore();
    commit();
}

void ModelPicker::showMore()
{
    if (m_rare->isHidden())
        m_more->click();
}

void ModelPicker::clear()
{
    m_typing = false;
    for (QLineEdit* box : {m_model, m_revision, m_base, m_tokenizer})
        box->clear();
}

void ModelPicker::commit()
{
    m_typing = false;
    emit chosen();
}

void ModelPicker::showEvent(QShowEvent*)
{
    listModels();
}

void ModelPicker::listModels()
{
    m_listing.start([](const Job& job) { return localModels(job); },
                    [this](const std::vector<LocalModel>& models) { offer(models); });
}

void ModelPicker::offer(const std::vector<LocalModel>& models)
{
    m_offered.clear();
    m_local->clear();
    const auto usable = std::ranges::count(models, "", &LocalModel::problem);
    m_local->setPlaceholderText(usable == 0 ? "None yet: pick one to download"
                                            : counted(usable, "model") + " on this machine");
    const auto add = [this](const ModelReference& reference, const std::string& text) {
        m_offered.push_back(reference);
        m_local->addItem(textOf(text));
        return static_cast<QStandardItemModel*>(m_local->model())->item(m_local->count() - 1);
    };
    for (const auto& [id, bytes] : std::span(smallModels).first(usable == 0 ? smallModels.size() : 0))
        add({id}, formatted("{}  ·  {} to download", id, formatBytes(bytes)));
    for (const LocalModel& model : models) {
        QStandardItem* item =
            add(model.reference,
                formatted("{}  ·  {}  ·  {}{}", model.title, formatBytes(model.bytes), titleOf(model.store),
                          model.problem.empty() ? "" : "  ·  not supported"));
        item->setEnabled(model.problem.empty());
        item->setToolTip(
            "<p>" + textOf(model.problem.empty() ? model.reference.model : model.problem).toHtmlEscaped());
    }
    constexpr int widest = 720;
    m_local->view()->setMinimumWidth(std::min(widest, m_local->view()->sizeHintForColumn(0) + 2 * gutter));
}

} // namespace ga::ui
