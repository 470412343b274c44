#include "ui/theme.h"

#include <QGuiApplication>

#include <algorithm>
#include <span>

namespace ga::ui {
namespace {

constexpr std::array<QRgb, 9> lightDiverging{0x14457f, 0x2b72b4, 0x6ba8d3, 0xb9d7ea, 0xf4f1ec,
                                             0xf8cdae, 0xec9467, 0xcc5236, 0x8f1d21};
constexpr std::array<QRgb, 9> darkDiverging{0xb5e0ff, 0x6bb5f0, 0x3d84c4, 0x315679, 0x33363d,
                                            0x7a4636, 0xc2623b, 0xf0935c, 0xffd0a3};
constexpr std::array<QRgb, 7> lightSequential{0xf7f8ee, 0xcde9c8, 0x86cdbb, 0x44a5bd,
                                              0x2f74b0, 0x2c4391, 0x1b1a52};
constexpr std::array<QRgb, 7> darkSequential{0x20243a, 0x303c78, 0x2e659c, 0x2b91a8,
                                             0x4dbaa2, 0xa3dc9a, 0xf6f7bd};

QColor along(std::span<const QRgb> stops, double position)
{
    const double scaled = std::clamp(position, 0.0, 1.0) * static_cast<double>(stops.size() - 1);
    const size_t index = std::min(static_cast<size_t>(scaled), stops.size() - 2);
    return mixed(QColor(stops[index]), QColor(stops[index + 1]), scaled - static_cast<double>(index));
}

} // namespace

QColor Theme::color(Ink ink) const
{
    switch (ink) {
    case Ink::Text:
        return text;
    case Ink::Muted:
        return muted;
    case Ink::PhaseA:
        return phaseA;
    case Ink::PhaseB:
        return phaseB;
    case Ink::Surface:
        return surface;
    case Ink::Mine:
        return mine;
    default:
        return series[static_cast<size_t>(ink)];
    }
}

QColor Theme::diverging(double position) const
{
    return along(dark ? darkDiverging : lightDiverging, (position + 1) / 2);
}

QColor Theme::sequential(double position) const
{
    return along(dark ? darkSequential : lightSequential, position);
}

QPalette Theme::palette() const
{
    QPalette result(raised, window);
    const std::initializer_list<std::pair<QPalette::ColorRole, QColor>> roles{
        {QPalette::Window, window},      {QPalette::WindowText, text},
        {QPalette::Base, surface},       {QPalette::AlternateBase, mixed(surface, raised, 0.45)},
        {QPalette::Text, text},          {QPalette::Button, raised},
        {QPalette::ButtonText, text},    {QPalette::ToolTipBase, surface},
        {QPalette::ToolTipText, text},   {QPalette::PlaceholderText, faint},
        {QPalette::Highlight, accent},   {QPalette::HighlightedText, onAccent},
        {QPalette::Accent, accent},      {QPalette::Link, accent},
        {QPalette::LinkVisited, accent}, {QPalette::Mid, border}};
    for (const auto& [role, value] : roles)
        result.setColor(role, value);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText})
        result.setColor(QPalette::Disabled, role, faint);
    return result;
}

// The series colours follow the hues of Okabe and Ito's palette, shifted in lightness to suit each surface.
const Theme& lightTheme()
{
    static const Theme theme{
        .dark = false,
        .window = 0xf3f4f7,
        .surface = 0xffffff,
        .raised = 0xeceef2,
        .border = 0xd8dce3,
        .grid = 0xe9ebef,
        .text = 0x1c2230,
        .muted = 0x5b6474,
        .faint = 0x98a0ad,
        .accent = 0x1f66b8,
        .onAccent = 0xffffff,
        .selection = 0xdce9f9,
        .good = 0x0b7a5a,
        .coarse = 0x9c6500,
        .poor = 0xbb3a26,
        .phaseA = 0x2b72b4,
        .phaseB = 0xc4502f,
        .mine = 0xa8227f,
        .series = {0x1667ad, 0xe08e00, 0x009670, 0xcc6fa5, 0x4aabe3, 0xcf5200, 0x4b2f94, 0x8a8a2a}};
    return theme;
}

const Theme& darkTheme()
{
    static const Theme theme{
        .dark = true,
        .window = 0x12151b,
        .surface = 0x1a1e26,
        .raised = 0x272c37,
        .border = 0x343a47,
        .grid = 0x282d38,
        .text = 0xe7eaf0,
        .muted = 0xa2abba,
        .faint = 0x687182,
        .accent = 0x66adf5,
        .onAccent = 0x0c1522,
        .selection = 0x233a57,
        .good = 0x4cc9a0,
        .coarse = 0xe6b24c,
        .poor = 0xf4836f,
        .phaseA = 0x6bb5f0,
        .phaseB = 0xf0935c,
        .mine = 0xf783d0,
        .series = {0x58a6f0, 0xf2b03d, 0x35c79c, 0xe698c6, 0xaee0fa, 0xf07a42, 0x9a86ee, 0xdcd866}};
    return theme;
}

const Theme& currentTheme()
{
    return QGuiApplication::palette().color(QPalette::Window).lightness() < 128 ? darkTheme() : lightTheme();
}

QColor mixed(const QColor& from, const QColor& to, double share)
{
    const auto between = [share](int first, int second) { return qRound(first + (second - first) * share); };
    return {between(from.red(), to.red()), between(from.green(), to.green()),
            between(from.blue(), to.blue())};
}

QColor translucent(QColor color, double opacity)
{
    color.setAlphaF(static_cast<float>(opacity));
    return color;
}

QColor readableOn(const QColor& background)
{
    const double luma = 0.299 * background.red() + 0.587 * background.green() + 0.114 * background.blue();
    return luma > 140 ? QColor(0x10141c) : QColor(Qt::white);
}

QFont interfaceFont()
{
    QFont font(QStringList{"Ubuntu", "DejaVu Sans"});
    font.setStyleHint(QFont::SansSerif);
    return font;
}

} // namespace ga::ui
