#pragma once

#include <QIcon>
#include <QPalette>

namespace ga::ui {

/// resources/icons/NAME.svg, drawn at any scale in a colour of the current palette.
QIcon themedIcon(const QString& name, QPalette::ColorRole colour = QPalette::Text);

/// The program's own icon, in its own colours.
QIcon programIcon();

} // namespace ga::ui
