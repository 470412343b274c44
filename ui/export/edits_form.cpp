#include "ui/export/edits_form.h"

#include "core/base/error.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>

namespace ga::ui {
namespace {

QLineEdit* box(const QString& name, const QString& spoken, const QString& placeholder)
{
    auto* edit = new QLineEdit;
    edit->setObjectName(name);
    edit->setAccessibleName(spoken);
    edit->setPlaceholderText(placeholder);
    return edit;
}

std::optional<double> numberIn(const QLineEdit* edit)
{
    if (!edit || edit->text().trimmed().isEmpty())
        return {};
    bool read = false;
    const double value = edit->text().replace(u'−', u'-').toDouble(&read);
    if (!read)
        fail("{}: \"{}\" is not a number. Write it with a decimal point.",
             edit->accessibleName().toStdString(), edit->text().toStdString());
    return value;
}

} // namespace

EditsForm::EditsForm(const Figure& figure)
    : m_scales(figure.scales()), m_title(box("ownTitle", "Title", withoutScripts(figure.info().title)))
{
    auto* title = new QHBoxLayout;
    title->addWidget(new QLabel("Title"));
    title->addWidget(m_title, 1);
    for (const auto& [name, label] : {std::pair("values", "Numbers"), {"marks", "Marks"}}) {
        auto* shown = new QCheckBox(label);
        shown->setObjectName(name);
        shown->setChecked(true);
        title->addWidget(shown);
        if (!m_scales.colors)
            shown->hide();
        connect(shown, &QCheckBox::toggled, this, &EditsForm::changed);
    }
    auto* limits = new QHBoxLayout;
    for (const auto& [scale, name, label] : {std::tuple(m_scales.x, QString("x"), QString("x axis")),
                                             {m_scales.y, "y", "y axis"},
                                             {m_scales.colors, "color", "Colours"}}) {
        if (!scale)
            continue;
        limits->addSpacing(limits->count() == 0 ? 0 : 10);
        limits->addWidget(new QLabel(label));
        limits->addWidget(box(name + "Low", label + " from", "from"), 1);
        limits->addWidget(box(name + "High", label + " to", "to"), 1);
    }
    auto* rows = new QVBoxLayout(this);
    rows->setContentsMargins({});
    rows->setSpacing(8);
    rows->addLayout(title);
    rows->addLayout(limits);
    for (const QLineEdit* edit : findChildren<QLineEdit*>())
        connect(edit, &QLineEdit::textChanged, this, &EditsForm::changed);
}

Limits EditsForm::limitsOf(const QString& scale) const
{
    return {numberIn(findChild<QLineEdit*>(scale + "Low")), numberIn(findChild<QLineEdit*>(scale + "High"))};
}

Edits EditsForm::edits() const
{
    Edits edits{m_title->text().trimmed(),
                limitsOf("x"),
                limitsOf("y"),
                limitsOf("color"),
                findChild<QCheckBox*>("values")->isChecked(),
                findChild<QCheckBox*>("marks")->isChecked()};
    checkEdits(edits, m_scales);
    return edits;
}

} // namespace ga::ui
