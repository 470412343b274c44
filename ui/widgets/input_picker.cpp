#include "ui/widgets/input_picker.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/corpus/documents.h"
#include "core/experiments/common/result_file.h"
#include "core/library/imports/import.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QCheckBox>

namespace ga::ui {

namespace {

/// Its lowest value leaves the matter to the preset.
QSpinBox* overrideBox(const QString& name, int highest)
{
    QSpinBox* box = numberBox(name, 0, highest);
    box->setSpecialValueText("From the preset");
    return box;
}

std::optional<int> overrideOf(const QSpinBox* box)
{
    return box->value() > 0 ? std::optional(box->value()) : std::nullopt;
}

} // namespace

// The options of each control are in the order of its enum.
InputPicker::InputPicker(Theta theta)
    : m_kind(new Segmented("Input", {"Text", "Random", "Token ids"})), m_source(new ElidedLabel),
      m_forget(iconButton("Forget these files", "close")), m_seed(numberBox("Seed", 0, 999'999'999)),
      m_preset(new Segmented("Preset", {"Quick", "Standard", "Thorough", "Atlas"}, 1)),
      m_precision(new Segmented("Precision", {"fp32", "bf16", "int8"})),
      m_length(overrideBox("Length", limits::sequenceLength)),
      m_sequences(overrideBox("Sequences", limits::sequences)),
      m_device(choice("Device", {"Automatic", "CPU", "CUDA"})),
      m_thetaScale(decimalBox("θ scale", 3, {0.001, 1000}, 1)),
      m_field(textBox("Text field", "The obvious one")),
      m_perDocument(new QCheckBox("One for each sequence")), m_plainChat(new QCheckBox("As plain lines")),
      m_bos(new Segmented("BOS", {"Auto", "On", "Off"}))
{
    m_field->setToolTip("The field of each record of a data set that holds its text or its conversation");
    m_plainChat->setAccessibleName("Plain chat");
    m_plainChat->setToolTip(
        "Writes conversations as “role: text” lines, and not with the model's chat template");
    m_perDocument->setAccessibleName("Per document");
    m_perDocument->setToolTip("Each sequence is the start of one document or conversation, with no joins");
    m_bos->option(0)->setToolTip("Starts each sequence with the BOS token if the model's files ask for it");
    m_source->setAccessibleName("Source");
    m_kind->option(1)->setToolTip("Seeded random tokens: the control for what real text changes");
    m_kind->option(2)->setToolTip("A file with one sequence of ids a line");
    m_preset->option(0)->setToolTip("4 × 512 tokens: a first look, on a shorter range than the atlas's");
    m_preset->option(1)->setToolTip("4 × 2065 tokens, or as far as the model was trained");
    m_preset->option(2)->setToolTip("32 × 2065 tokens: narrower intervals");
    m_preset->option(3)->setToolTip(
        "The whole open protocol, 16 × 2065 tokens, as the measured models have it");
    m_precision->option(1)->setToolTip("Faster where the processor has it. Sums stay in fp32.");
    m_precision->option(2)->setToolTip("The fastest on a processor, and the least exact");

    QToolButton* browseButton = iconButton("Choose input files", "folder");
    m_sourceRow = panel(row({{m_source, 1}, m_forget, browseButton}, 0));
    QPushButton* more = linkButton("More settings");
    m_form = form({{"Input", m_kind},
                   {"Source", m_sourceRow},
                   {"Text field", m_field},
                   {"Documents", m_perDocument},
                   {"Chats", m_plainChat},
                   {"Seed", m_seed},
                   {"Preset", m_preset},
                   {"Precision", row({m_precision, stretch, more})}});
    QWidget* rare = panel(form({{"Length", m_length},
                                {"Sequences", m_sequences},
                                {"BOS", m_bos},
                                {"θ scale", m_thetaScale},
                                {"Device", m_device}}));
    setLayout(column({m_form, rare}));
    rare->hide();
    static_cast<QFormLayout*>(rare->layout())->setRowVisible(m_thetaScale, theta == Theta::Settable);

    connect(more, &QPushButton::clicked, this, [more, rare] {
        rare->setVisible(rare->isHidden());
        more->setText(rare->isHidden() ? "More settings" : "Fewer settings");
    });
    connect(browseButton, &QToolButton::clicked, this, &InputPicker::browse);
    connect(m_forget, &QToolButton::clicked, this, [this] { setFiles({}); });
    for (Segmented* control : {m_kind, m_preset, m_precision, m_bos})
        connect(control, &Segmented::changed, this, &InputPicker::refresh);
    for (QSpinBox* box : {m_seed, m_length, m_sequences})
        connect(box, &QSpinBox::valueChanged, this, &InputPicker::refresh);
    connect(m_thetaScale, &QDoubleSpinBox::valueChanged, this, &InputPicker::refresh);
    connect(m_field, &QLineEdit::editingFinished, this, &InputPicker::refresh);
    for (QCheckBox* box : {m_perDocument, m_plainChat}) {
        box->setMinimumHeight(controlHeight); // level with its label
        connect(box, &QCheckBox::toggled, this, &InputPicker::refresh);
    }
    connect(m_device, &QComboBox::currentIndexChanged, this, &InputPicker::refresh);
    refresh();
}

InputKind InputPicker::kind() const
{
    return static_cast<InputKind>(m_kind->current());
}

bool InputPicker::isOpenProtocol() const
{
    return kind() != InputKind::TokenIds && m_preset->current() == static_cast<int>(Preset::Atlas);
}

ProfileRequest InputPicker::request(const ModelReference& model) const
{
    // A number that is still being typed counts, since buttons do not take the focus from it.
    for (QAbstractSpinBox* box : findChildren<QAbstractSpinBox*>()) {
        if (box->hasFocus())
            box->interpretText();
    }
    ProfileRequest request{.model = model, .thetaScale = m_thetaScale->value()};
    request.engine.device = static_cast<Device>(m_device->currentIndex());
    if (isOpenProtocol()) {
        request.input = {.kind = kind(), .preset = Preset::Atlas};
        return request;
    }
    request.input = {.kind = kind(),
                     .preset = kind() == InputKind::TokenIds ? Preset::Standard
                                                             : static_cast<Preset>(m_preset->current()),
                     .length = overrideOf(m_length),
                     .sequences = overrideOf(m_sequences),
                     .bos = static_cast<Bos>(m_bos->current())};
    if (kind() == InputKind::Text && !m_textFiles.empty()) {
        request.input.textField = m_field->text().trimmed().toStdString();
        request.input.perDocument = m_perDocument->isChecked();
        request.input.plainChat = m_plainChat->isChecked();
    }
    if (kind() == InputKind::Random) {
        request.input.seed = m_seed->value();
    } else {
        for (const QString& path : kind() == InputKind::Text ? m_textFiles : m_idFile)
            request.input.files.emplace_back(path.toStdString());
    }
    request.engine.precision = static_cast<Precision>(m_precision->current());
    return request;
}

void InputPicker::setFiles(const QStringList& paths)
{
    if (kind() == InputKind::TokenIds) {
        m_idFile = paths.mid(0, 1);
    } else {
        m_textFiles = paths;
        m_kind->setCurrent(static_cast<int>(InputKind::Text));
        if (!paths.empty() && isOpenProtocol())
            m_preset->setCurrent(static_cast<int>(Preset::Standard));
    }
    refresh();
}

void InputPicker::setPrecision(Precision precision)
{
    m_precision->setCurrent(static_cast<int>(precision));
}

void InputPicker::browse()
{
    const FileQuestion question = kind() == InputKind::Text
                                      ? FileQuestion{"Choose text files", QFileDialog::ExistingFiles,
                                                     QString("Text and data sets (%1)").arg(textPatterns)}
                                      : FileQuestion{"Choose a file of token ids", QFileDialog::ExistingFile};
    askForFiles(this, question, [this](const QStringList& paths) { setFiles(paths); });
}

void InputPicker::refresh()
{
    const bool text = kind() == InputKind::Text;
    const bool fixed = isOpenProtocol();
    if (fixed) {
        const QSignalBlocker once(m_precision);
        m_precision->setCurrent(static_cast<int>(Precision::Fp32));
    }
    QStringList names;
    for (const QString& path : fixed ? QStringList() : text ? m_textFiles : m_idFile)
        names << QFileInfo(QDir::cleanPath(path)).fileName();
    const QString none = text ? "Built-in text (model-written)" : "No file chosen";
    m_source->setText(names.empty() ? none : names.join(", "));
    m_forget->setVisible(!names.empty());
    m_form->setRowVisible(m_sourceRow, kind() != InputKind::Random);
    for (QWidget* option : std::initializer_list<QWidget*>{m_field, m_perDocument, m_plainChat})
        m_form->setRowVisible(option, text && !names.empty());
    m_form->setRowVisible(m_seed, kind() == InputKind::Random);
    m_preset->setEnabled(kind() != InputKind::TokenIds);
    for (QWidget* shape : std::initializer_list<QWidget*>{m_length, m_sequences, m_bos})
        shape->setEnabled(kind() != InputKind::TokenIds && !fixed);
    m_seed->setEnabled(!fixed);
    m_precision->setEnabled(!fixed);
    emit changed();
}

bool looksLikeText(const QString& path)
{
    const QString name = QFileInfo(path).fileName();
    if (!QDir::match(textPatterns, name) || isExperimentFile(path.toStdString()))
        return false;
    try {
        return !QDir::match("*.csv *.tsv", name) || readImport(path.toStdString()).measurements.empty();
    } catch (const Error&) {
        return true;
    }
}

} // namespace ga::ui
