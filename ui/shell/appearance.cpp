#include "ui/shell/appearance.h"

#include "ui/theme.h"

#include <QApplication>
#include <QResource>
#include <QSettings>
#include <QStyleHints>

namespace ga::ui {

namespace {

const QStringList modeNames{"system", "light", "dark"};

/// resources/style.qss, with each {name} replaced by the theme's colour.
QString styleSheetFor(const Theme& theme)
{
    const std::initializer_list<std::pair<QString, QColor>> colours{
        {"window", theme.window},
        {"surface", theme.surface},
        {"raised", theme.raised},
        {"border", theme.border},
        {"grid", theme.grid},
        {"text", theme.text},
        {"muted", theme.muted},
        {"faint", theme.faint},
        {"accent", theme.accent},
        {"onAccent", theme.onAccent},
        {"selection", theme.selection},
        {"accentHover", mixed(theme.accent, theme.text, 0.18)},
        {"chosen", theme.dark ? mixed(theme.border, theme.faint, 0.25) : theme.surface},
        {"note", mixed(theme.surface, theme.accent, 0.10)},
        {"noteEdge", mixed(theme.surface, theme.accent, 0.30)},
        {"warning", mixed(theme.surface, theme.series[1], 0.13)},
        {"warningEdge", mixed(theme.surface, theme.series[1], 0.45)},
        {"error", mixed(theme.surface, theme.poor, 0.12)},
        {"errorEdge", mixed(theme.surface, theme.poor, 0.45)},
    };
    QString sheet = QString::fromUtf8(QResource(":/style.qss").uncompressedData());
    for (const auto& [name, colour] : colours)
        sheet.replace('{' + name + '}', colour.name());
    return sheet;
}

const Theme& themeOf(Appearance::Mode mode)
{
    const bool systemIsDark = QGuiApplication::styleHints()->colorScheme() == Qt::ColorScheme::Dark;
    const bool dark = mode == Appearance::Mode::System ? systemIsDark : mode == Appearance::Mode::Dark;
    return dark ? darkTheme() : lightTheme();
}

} // namespace

Appearance::Appearance()
{
    const qsizetype remembered = modeNames.indexOf(QSettings().value("window/theme").toString());
    m_mode = remembered < 0 ? Mode::System : static_cast<Mode>(remembered);

    QFont font = interfaceFont();
    font.setPixelSize(13);
    qApp->setStyleSheet({});
    QApplication::setStyle("Fusion");
    QApplication::setFont(font);
    QApplication::setPalette(themeOf(m_mode).palette());
    connect(QGuiApplication::styleHints(), &QStyleHints::colorSchemeChanged, this, &Appearance::apply);
}

void Appearance::setMode(Mode mode)
{
    if (mode == m_mode)
        return;
    m_mode = mode;
    QSettings().setValue("window/theme", modeNames[static_cast<int>(mode)]);
    apply();
    emit changed();
}

void Appearance::apply() const
{
    const Theme& theme = themeOf(m_mode);
    QApplication::setPalette(theme.palette());
    qApp->setStyleSheet(styleSheetFor(theme));
}

} // namespace ga::ui
