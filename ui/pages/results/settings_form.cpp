#include "ui/pages/results/settings_form.h"

#include "core/base/error.h"
#include "core/hub/settings.h"
#include "ui/figures/words.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/glossary.h"
#include "ui/widgets/layouts.h"

#include <QRegularExpression>

#include <algorithm>

namespace ga::ui {
namespace {

/// A control that starts at a setting's default, and how its value is stored in another setting of that kind.
struct Editor {
    QWidget* field = nullptr;
    std::function<void(const Setting::Value&)> store;
    std::function<bool()> isSet;
    QLineEdit* file = nullptr;
};

QString nameOf(const Setting& setting)
{
    return textOf(setting.name.empty() ? setting.label : setting.name);
}

template <typename Number>
std::vector<Number> numbersIn(const QLineEdit* box)
{
    constexpr bool whole = std::is_integral_v<Number>;
    std::vector<Number> numbers;
    for (const QString& word : box->text().split(QRegularExpression("[,;\\s]+"), Qt::SkipEmptyParts)) {
        bool read = false;
        numbers.push_back(static_cast<Number>(whole ? word.toInt(&read) : word.toDouble(&read)));
        if (!read)
            fail("{}: \"{}\" is not a {}number. Separate the values with commas.",
                 box->accessibleName().toStdString(), word.toStdString(), whole ? "whole " : "");
    }
    return numbers;
}

template <typename Number>
Editor editorOf(const Setting& setting, const ListValue<Number>& list)
{
    QStringList texts;
    for (const Number value : *list.values)
        texts << QString::number(value);
    QLineEdit* box = textBox(nameOf(setting), textOf(setting.placeholder));
    box->setText(texts.join(", "));
    return {box, [box](const Setting::Value& to) {
                *std::get<ListValue<Number>>(to).values = numbersIn<Number>(box);
            }};
}

Editor editorOf(const Setting& setting, const WholeValue& whole)
{
    QSpinBox* box = numberBox(nameOf(setting), std::min(whole.low, *whole.value), whole.high, *whole.value);
    box->setSpecialValueText(textOf(setting.placeholder));
    return {box, [box](const Setting::Value& to) { *std::get<WholeValue>(to).value = box->value(); }};
}

Editor editorOf(const Setting& setting, const ShareValue& share)
{
    const bool optional = !setting.placeholder.empty();
    QDoubleSpinBox* box =
        decimalBox(nameOf(setting), 1, {share.mayBeZero || optional ? 0 : 0.1, 100}, 100 * *share.value);
    box->setSuffix("%");
    box->setSingleStep(1);
    box->setSpecialValueText(textOf(setting.placeholder));
    return {box, [box](const Setting::Value& to) { *std::get<ShareValue>(to).value = box->value() / 100; },
            [box] { return box->value() > 0; }};
}

Editor editorOf(const Setting& setting, const AmountValue& amount)
{
    QDoubleSpinBox* box =
        decimalBox(nameOf(setting), 2, {setting.placeholder.empty() ? 0.01 : 0, 99'999}, *amount.value);
    box->setSuffix(' ' + textOf(amount.unit));
    box->setSingleStep(1);
    box->setSpecialValueText(textOf(setting.placeholder));
    return {box, [box](const Setting::Value& to) { *std::get<AmountValue>(to).value = box->value(); }};
}

Editor editorOf(const Setting& setting, const SeedValue& /*seed*/)
{
    QSpinBox* box = numberBox(nameOf(setting), 0, 999'999'999);
    return {box, [box](const Setting::Value& to) { *std::get<SeedValue>(to).value = box->value(); }};
}

Editor editorOf(const Setting& setting, const SwitchValue& choice)
{
    auto* words = new Segmented(nameOf(setting), {textOf(choice.onWord), textOf(choice.offWord)});
    return {words,
            [words](const Setting::Value& to) { *std::get<SwitchValue>(to).on = words->current() == 0; }};
}

Editor editorOf(const Setting& setting, const FileValue& file)
{
    QLineEdit* box = textBox(nameOf(setting), textOf(setting.placeholder));
    const FileQuestion question{"Choose a file of " + nameOf(setting).toLower(), QFileDialog::ExistingFile,
                                textOf(file.filter)};
    QToolButton* browse = iconButton(question.title, "folder");
    QObject::connect(browse, &QToolButton::clicked, box, [box, question] {
        askForFiles(box, question, [box](const QStringList& paths) { box->setText(paths[0]); });
    });
    return {panel(row({{box, 1}, browse}, 4)),
            [box](const Setting::Value& to) {
                *std::get<FileValue>(to).path = box->text().trimmed().toStdString();
            },
            [box] { return !box->text().trimmed().isEmpty(); }, box};
}

Editor editorOf(const Setting& setting, const ChoiceValue& choice)
{
    QStringList names;
    for (const std::string& word : choice.words)
        names << capitalised(textOf(word));
    auto* words = new Segmented(nameOf(setting), names);
    return {words, [words](const Setting::Value& to) {
                const auto& value = std::get<ChoiceValue>(to);
                *value.word = value.words[words->current()];
            }};
}

Editor editorOf(const Setting& setting, const TextValue& /*text*/)
{
    QLineEdit* box = textBox(nameOf(setting), textOf(setting.placeholder));
    return {box,
            [box](const Setting::Value& to) { *std::get<TextValue>(to).text = box->text().toStdString(); }};
}

Editor editorOf(const Setting& setting, const ExportValue& value)
{
    QComboBox* format = choice(nameOf(setting), {"None"});
    for (const std::string& name : value.formats)
        format->addItem(textOf(name));
    QLineEdit* box = textBox("Where to export", "Its path");
    box->setEnabled(false);
    QObject::connect(format, &QComboBox::currentIndexChanged, box,
                     [box](int index) { box->setEnabled(index > 0); });
    return {panel(row({format, {box, 1}}, 4)), [format, box](const Setting::Value& to) {
                if (format->currentIndex() == 0)
                    return;
                if (box->text().trimmed().isEmpty())
                    fail("Type the path to export to, or choose None.");
                *std::get<ExportValue>(to).format = format->currentText().toStdString();
                *std::get<ExportValue>(to).path = expandHome(box->text().trimmed().toStdString());
            }};
}

/// The kinds that only the command line has.
template <typename Other>
Editor editorOf(const Setting& /*setting*/, const Other& /*value*/)
{
    return {};
}

} // namespace

SettingsForm::SettingsForm(const Experiment& experiment) : m_form(form({}))
{
    setLayout(m_form);
    const Setup defaults = experiment.setUp();
    const Settings& settings = defaults.settings;
    m_readsInput = settings.profile != nullptr;
    if (!settings.standIn.empty()) {
        m_reader = new Segmented("Reader", {"This model", textOf(settings.standIn)});
        addFormRow(m_form, "Reader", m_reader);
    }
    for (std::size_t index = 0; index < settings.own.size(); ++index) {
        const Setting& setting = settings.own[index];
        const auto edit = [&](const auto& value) { return editorOf(setting, value); };
        const Editor editor = setting.label.empty() ? Editor() : std::visit(edit, setting.value);
        if (!editor.field)
            continue;
        editor.field->setToolTip(plainTip(textOf(setting.help)));
        addFormRow(m_form, textOf(setting.label), editor.field);
        m_rows.push_back({index, setting.flag, setting.unless, setting.needsModel, editor.field, editor.store,
                          editor.isSet, editor.file});
    }
    for (const QLineEdit* box : findChildren<QLineEdit*>())
        connect(box, &QLineEdit::textChanged, this, &SettingsForm::refresh);
    for (const QDoubleSpinBox* box : findChildren<QDoubleSpinBox*>())
        connect(box, &QDoubleSpinBox::valueChanged, this, &SettingsForm::refresh);
    for (const QSpinBox* box : findChildren<QSpinBox*>())
        connect(box, &QSpinBox::valueChanged, this, &SettingsForm::refresh);
    for (const QComboBox* list : findChildren<QComboBox*>())
        connect(list, &QComboBox::currentIndexChanged, this, &SettingsForm::refresh);
    for (const Segmented* words : findChildren<Segmented*>())
        connect(words, &Segmented::changed, this, &SettingsForm::refresh);
    refresh();
}

bool SettingsForm::usesModel() const
{
    return !m_reader || m_reader->current() == 0;
}

bool SettingsForm::setFile(const QString& path)
{
    const auto found = std::ranges::find_if(m_rows, [](const Row& row) { return row.file != nullptr; });
    if (found != m_rows.end())
        found->file->setText(path);
    return found != m_rows.end();
}

void SettingsForm::setText(const std::string& flag, const QString& text)
{
    const auto found = std::ranges::find(m_rows, flag, &Row::flag);
    if (auto* box = found == m_rows.end() ? nullptr : qobject_cast<QLineEdit*>(found->field))
        box->setText(text);
}

void SettingsForm::refresh()
{
    for (const Row& row : m_rows) {
        const bool replaced = std::ranges::any_of(m_rows, [&](const Row& other) {
            return other.flag == row.unless && other.isSet && other.isSet();
        });
        m_form->setRowVisible(row.field, !replaced && (usesModel() || !row.needsModel));
    }
    emit changed();
}

void SettingsForm::store(const Settings& settings) const
{
    for (const Row& row : m_rows) {
        if (m_form->isRowVisible(row.field))
            row.store(settings.own[row.index].value);
    }
}

} // namespace ga::ui
