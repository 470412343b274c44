#pragma once

#include <QColor>
#include <QFont>
#include <QPalette>

#include <array>

namespace ga::ui {

/// A colour by its role, so that a figure can be described once and drawn in either theme. The first eight
/// are the series colours, told apart with any kind of colour blindness.
enum class Ink {
    Blue,
    Orange,
    Green,
    Pink,
    Sky,
    Red,
    Violet,
    Olive,
    Text,
    Muted,
    PhaseA,
    PhaseB,
    Mine,
    Surface
};

constexpr int seriesInks = 8;

constexpr Ink seriesInk(int index)
{
    return static_cast<Ink>(index % seriesInks);
}

struct Theme {
    bool dark = false;

    QColor window;  ///< behind cards and side bars
    QColor surface; ///< cards, tables, fields and plots
    QColor raised;  ///< buttons, hovered rows, empty cells
    QColor border;
    QColor grid;
    QColor text;
    QColor muted; ///< secondary text, still readable
    QColor faint; ///< axes and disabled text
    QColor accent;
    QColor onAccent;
    QColor selection; ///< behind a selected row

    QColor good; ///< the three grades; also success, warning and error
    QColor coarse;
    QColor poor;
    QColor phaseA;
    QColor phaseB;
    QColor mine; ///< the user's own models
    std::array<QColor, seriesInks> series;

    QColor color(Ink ink) const;
    /// −1 … 1: Phase A's blue, through a neutral at 0, to Phase B's red.
    QColor diverging(double position) const;
    /// 0 … 1: from near the surface's colour to far from it, evenly in lightness.
    QColor sequential(double position) const;
    QPalette palette() const;
};

const Theme& lightTheme();
const Theme& darkTheme();
/// The theme that goes with the application's palette. To switch, set that to a theme's palette().
const Theme& currentTheme();

/// `from` at 0, `to` at 1.
QColor mixed(const QColor& from, const QColor& to, double share);
QColor translucent(QColor color, double opacity);
/// Black or white, whichever is easier to read on `background`.
QColor readableOn(const QColor& background);

/// The font of figures and widgets, with Greek. The caller sets its size.
QFont interfaceFont();

} // namespace ga::ui
