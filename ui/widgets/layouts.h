#pragma once

#include <QBoxLayout>
#include <QFormLayout>
#include <QScrollArea>
#include <QSplitter>

#include <initializer_list>

namespace ga::ui {

/// One part of a row or a column: a widget, a layout, or `stretch`.
struct Part {
    Part() = default;
    Part(QWidget* widget, int share = 0) : widget(widget), share(share) {}
    Part(QLayout* layout, int share = 0) : layout(layout), share(share) {}

    QWidget* widget = nullptr;
    QLayout* layout = nullptr;
    int share = 1; ///< of the spare room
};

inline const Part stretch;

/// The gap between cards.
constexpr int gutter = 12;
/// Of a field, a button or a row of choices, as the style sheet makes them.
constexpr int controlHeight = 28;

QBoxLayout* row(std::initializer_list<Part> parts, int spacing = 8);
QBoxLayout* column(std::initializer_list<Part> parts, int spacing = 8);

/// A bare widget around a layout, so that it can be hidden, stacked or split as one.
QWidget* panel(QLayout* layout);

/// Labelled rows. The labels of all forms are equally wide, so that forms can be stacked.
QFormLayout* form(std::initializer_list<std::pair<QString, Part>> rows);
void addFormRow(QFormLayout* form, const QString& name, const Part& part);

/// Scrolls up and down where `content` does not fit.
QScrollArea* scrolled(QWidget* content);

/// The controls in sight that Tab stops at, in the order of their layouts.
QWidgetList tabStopsOf(QWidget* root);

/// Two widgets and a handle between them. The window remembers its position under `name`.
QSplitter* split(const QString& name, Qt::Orientation orientation, const Part& first, const Part& second);

} // namespace ga::ui
