#include "ui/widgets/controls.h"

#include "ui/widgets/glossary.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QAbstractItemView>
#include <QButtonGroup>
#include <QMenu>
#include <QStylePainter>
#include <QStyledItemDelegate>

namespace ga::ui {

namespace {

QString withoutMnemonics(QString text)
{
    return text.replace('&', "&&");
}

/// That of the "title" role. Set on a list, it would enlarge the items too.
QFont titleFont(QFont font)
{
    font.setPixelSize(22);
    font.setWeight(QFont::Medium);
    return font;
}

} // namespace

QPushButton* button(const QString& text, const QString& icon)
{
    auto* made = icon.isEmpty() ? new QPushButton(text) : new QPushButton(themedIcon(icon), ' ' + text);
    made->setAccessibleName(text);
    made->setFocusPolicy(Qt::TabFocus);
    return made;
}

QPushButton* primaryButton(const QString& text)
{
    QPushButton* made = button(text);
    setRole(made, "primary");
    return made;
}

QPushButton* linkButton(const QString& text)
{
    QPushButton* made = button(text);
    setRole(made, "link");
    return made;
}

QPushButton* unfolder(QWidget* content, const QString& text)
{
    QPushButton* made = linkButton(text);
    made->setCheckable(true);
    made->setLayoutDirection(Qt::RightToLeft);
    const auto show = [made, content](bool unfolded) {
        made->setIcon(themedIcon(unfolded ? "chevron-up" : "chevron-down", QPalette::Accent));
        content->setVisible(unfolded);
    };
    QObject::connect(made, &QPushButton::toggled, content, show);
    show(false);
    return made;
}

QToolButton* iconButton(const QString& name, const QString& icon)
{
    auto* made = new QToolButton;
    made->setIcon(themedIcon(icon));
    made->setIconSize({18, 18});
    made->setAccessibleName(name);
    made->setToolTip(name);
    setRole(made, "icon");
    return made;
}

QComboBox* choice(const QString& name, const QStringList& items)
{
    auto* box = new QComboBox;
    box->setAccessibleName(name);
    box->setItemDelegate(new QStyledItemDelegate(box)); // the default one ignores the style sheet
    box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    box->setMaxVisibleItems(16);
    QObject::connect(box, &QComboBox::currentTextChanged, box,
                     [box](const QString& text) { box->setToolTip(termsTip(text)); });
    for (const QString& item : items) {
        box->addItem(item);
        box->setItemData(box->count() - 1, termsTip(item), Qt::ToolTipRole);
    }
    return box;
}

QSpinBox* numberBox(const QString& name, int low, int high, int value)
{
    auto* box = new QSpinBox;
    box->setAccessibleName(name);
    box->setRange(low, high);
    box->setValue(value);
    box->setKeyboardTracking(false);
    return box;
}

QDoubleSpinBox* decimalBox(const QString& name, int decimals, std::pair<double, double> range, double value)
{
    auto* box = new QDoubleSpinBox;
    box->setAccessibleName(name);
    box->setLocale(QLocale::c());
    box->setDecimals(decimals);
    box->setRange(range.first, range.second);
    box->setSingleStep(0.05);
    box->setValue(value);
    box->setKeyboardTracking(false);
    return box;
}

QLineEdit* textBox(const QString& name, const QString& placeholder)
{
    auto* box = new QLineEdit;
    box->setAccessibleName(name);
    box->setPlaceholderText(placeholder);
    box->setAcceptDrops(false); // dropped files go to the window
    return box;
}

QLineEdit* searchBox(const QString& name, const QString& placeholder)
{
    QLineEdit* box = textBox(name, placeholder);
    box->setObjectName("search"); // what Find looks for
    box->addAction(themedIcon("search", QPalette::PlaceholderText), QLineEdit::LeadingPosition);
    return box;
}

TitleChoice::TitleChoice(const QString& name)
{
    setAccessibleName(name);
    setItemDelegate(new QStyledItemDelegate(this));
    setMaxVisibleItems(16);
    setRole(this, "title");
    setFocusPolicy(Qt::TabFocus);
    connect(this, &QComboBox::currentIndexChanged, this, &QWidget::updateGeometry);
}

QSize TitleChoice::sizeHint() const
{
    const QFontMetrics metrics(titleFont(font()));
    return {metrics.horizontalAdvance(currentData(titleRole).toString()) + 30, metrics.height() + 6};
}

QSize TitleChoice::minimumSizeHint() const
{
    return {60, sizeHint().height()};
}

void TitleChoice::showPopup()
{
    view()->setMinimumWidth(std::min(view()->sizeHintForColumn(0) + 24, window()->width()));
    QComboBox::showPopup();
}

void TitleChoice::paintEvent(QPaintEvent*)
{
    QStylePainter painter(this);
    QStyleOptionComboBox option;
    initStyleOption(&option);
    painter.drawComplexControl(QStyle::CC_ComboBox, option);
    const QRect room = rect().adjusted(0, 0, -26, 0);
    painter.setFont(titleFont(font()));
    painter.drawText(
        room, Qt::AlignVCenter,
        painter.fontMetrics().elidedText(currentData(titleRole).toString(), Qt::ElideMiddle, room.width()));
}

Segmented::Segmented(const QString& name, const QStringList& options, int current)
    : m_options(new QButtonGroup(this))
{
    setAccessibleName(name);
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    setLayout(row({}, 2));
    layout()->setContentsMargins(2, 2, 2, 2);
    for (int index = 0; index < options.size(); ++index) {
        QPushButton* option = button(options[index]);
        option->setCheckable(true);
        option->setChecked(index == current);
        option->setToolTip(termsTip(options[index]));
        m_options->addButton(option, index);
        layout()->addWidget(option);
    }
    connect(m_options, &QButtonGroup::idToggled, this, [this](int index, bool checked) {
        if (checked)
            emit changed(index);
    });
}

int Segmented::current() const
{
    return m_options->checkedId();
}

void Segmented::setCurrent(int index)
{
    option(index)->setChecked(true);
}

QAbstractButton* Segmented::option(int index) const
{
    return m_options->button(index);
}

FilterChip::FilterChip(const QString& name, const QStringList& values)
{
    setAccessibleName(name);
    setToolTip(termsTip(name + ' ' + values.join(' ')));
    setPopupMode(QToolButton::InstantPopup);
    setMenu(new QMenu(this));
    setValues(values);
}

void FilterChip::setValues(const QStringList& values)
{
    if (values == m_values && !menu()->isEmpty())
        return;
    m_values = values;
    menu()->clear();
    for (const QString& value : QStringList{QString()} + values) {
        QAction* action = menu()->addAction(value.isEmpty() ? "Any" : withoutMnemonics(value));
        action->setData(value);
        action->setCheckable(true);
        connect(action, &QAction::triggered, this, [this, value] {
            choose(value);
            emit changed();
        });
    }
    choose(values.contains(m_value) ? m_value : QString());
}

std::optional<int> FilterChip::index() const
{
    return m_value.isEmpty() ? std::optional<int>() : static_cast<int>(m_values.indexOf(m_value));
}

void FilterChip::choose(const QString& value)
{
    m_value = value;
    for (QAction* action : menu()->actions())
        action->setChecked(action->data().toString() == value);
    const QString shown = fontMetrics().elidedText(value, Qt::ElideRight, 110);
    setText(value.isEmpty() ? accessibleName() : withoutMnemonics(shown));
    setRole(this, value.isEmpty() ? "chip" : "activeChip");
}

} // namespace ga::ui
