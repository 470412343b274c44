#include "ui/widgets/layouts.h"

#include "ui/widgets/glossary.h"
#include "ui/widgets/labels.h"

#include <QAbstractButton>

namespace ga::ui {

namespace {

QBoxLayout* box(QBoxLayout::Direction direction, std::initializer_list<Part> parts, int spacing)
{
    auto* layout = new QBoxLayout(direction);
    layout->setContentsMargins({});
    layout->setSpacing(spacing);
    for (const Part& part : parts) {
        if (part.widget)
            layout->addWidget(part.widget, part.share);
        else if (part.layout)
            layout->addLayout(part.layout, part.share);
        else
            layout->addStretch(part.share);
    }
    return layout;
}

void collectTabStops(QWidget* widget, QWidgetList& stops);

void collectTabStops(const QLayout* layout, QWidgetList& stops)
{
    for (int index = 0; index < layout->count(); ++index) {
        if (QLayoutItem* item = layout->itemAt(index); item->widget())
            collectTabStops(item->widget(), stops);
        else if (item->layout())
            collectTabStops(item->layout(), stops);
    }
}

void collectTabStops(QWidget* widget, QWidgetList& stops)
{
    if (widget->isHidden() || !widget->isEnabled())
        return;
    // Within a group of options, the arrows move.
    if (const auto* option = qobject_cast<QAbstractButton*>(widget); option && option->group()) {
        if (option->isChecked())
            stops << widget;
    } else if ((widget->focusPolicy() & Qt::TabFocus) != 0) {
        stops << widget;
    } else if (const auto* splitter = qobject_cast<QSplitter*>(widget)) {
        for (int index = 0; index < splitter->count(); ++index)
            collectTabStops(splitter->widget(index), stops);
    } else if (const auto* area = qobject_cast<QScrollArea*>(widget)) {
        collectTabStops(area->widget(), stops);
    } else if (widget->layout()) {
        collectTabStops(widget->layout(), stops);
    }
}

} // namespace

QWidgetList tabStopsOf(QWidget* root)
{
    QWidgetList stops;
    collectTabStops(root, stops);
    return stops;
}

QBoxLayout* row(std::initializer_list<Part> parts, int spacing)
{
    return box(QBoxLayout::LeftToRight, parts, spacing);
}

QBoxLayout* column(std::initializer_list<Part> parts, int spacing)
{
    return box(QBoxLayout::TopToBottom, parts, spacing);
}

QWidget* panel(QLayout* layout)
{
    auto* widget = new QWidget;
    widget->setLayout(layout);
    return widget;
}

QFormLayout* form(std::initializer_list<std::pair<QString, Part>> rows)
{
    auto* layout = new QFormLayout;
    layout->setContentsMargins({});
    layout->setSpacing(8);
    layout->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    for (const auto& [name, part] : rows)
        addFormRow(layout, name, part);
    return layout;
}

void addFormRow(QFormLayout* form, const QString& name, const Part& part)
{
    QLabel* label = plainLabel(name, "muted");
    label->setMinimumSize(label->fontMetrics().horizontalAdvance("Sequences "), controlHeight);
    label->setToolTip(termsTip(name));
    if (part.widget)
        form->addRow(label, part.widget);
    else
        form->addRow(label, part.layout);
}

QScrollArea* scrolled(QWidget* content)
{
    auto* area = new QScrollArea;
    area->setFrameShape(QFrame::NoFrame);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setFocusPolicy(Qt::NoFocus);
    area->setWidgetResizable(true);
    area->setWidget(content);
    content->setAutoFillBackground(false);
    area->viewport()->setAutoFillBackground(false);
    return area;
}

QSplitter* split(const QString& name, Qt::Orientation orientation, const Part& first, const Part& second)
{
    auto* splitter = new QSplitter(orientation);
    splitter->setObjectName(name);
    splitter->setHandleWidth(gutter);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(first.widget);
    splitter->addWidget(second.widget);
    // Sizes larger than any screen are shrunk in proportion.
    splitter->setSizes({first.share * 1000, second.share * 1000});
    return splitter;
}

} // namespace ga::ui
