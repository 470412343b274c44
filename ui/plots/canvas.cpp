#include "ui/plots/canvas.h"

#include <cmath>
#include <numbers>

namespace ga::ui {
namespace {

// Qt sizes fonts in whole pixels, so text is set at this size and scaled.
constexpr int designSize = 48;
constexpr double scriptSize = 0.74;

// Unicode keeps these code points for a program's internal use.
constexpr char16_t startLow = 0xfdd0;
constexpr char16_t startHigh = 0xfdd1;
constexpr char16_t endScript = 0xfdd2;

struct Run {
    QString text;
    double size = 1;
    double drop = 0; ///< of the baseline, in ems
};

/// Control characters become spaces: XML cannot hold them, and a line break would escape its box.
std::vector<Run> runsOf(const QString& text)
{
    std::vector<Run> runs(1);
    for (const QChar character : text) {
        const char16_t code = character.unicode();
        if (code == startLow)
            runs.push_back({{}, scriptSize, 0.17});
        else if (code == startHigh)
            runs.push_back({{}, scriptSize, -0.33});
        else if (code == endScript)
            runs.emplace_back();
        else
            runs.back().text +=
                character.category() == QChar::Other_Control || code >= 0xfffe ? u' ' : character;
    }
    std::erase_if(runs, [](const Run& run) { return run.text.isEmpty(); });
    return runs;
}

/// "γ = 1" and "4 × 512" count as one word, so that no line ends inside them.
QStringList wordsOf(const QString& text)
{
    QStringList words;
    bool joining = false;
    for (const QString& word : text.split(u' ', Qt::SkipEmptyParts)) {
        const bool sign = word == u'=' || word == u'×' || word == u'<';
        if ((sign || joining) && !words.isEmpty())
            words.back() += u' ' + word;
        else
            words << word;
        joining = sign;
    }
    return words;
}

QFont designFont(QFont::Weight weight)
{
    QFont font = interfaceFont();
    font.setPixelSize(designSize);
    font.setWeight(weight);
    font.setHintingPreference(QFont::PreferNoHinting);
    font.setStyleStrategy(QFont::NoSubpixelAntialias);
    font.setFeature("liga", 0); // "fit" has to be found as three letters in a PDF
    return font;
}

QRectF anchored(QSizeF size, QPointF anchor, Qt::Alignment side)
{
    const double across = side.testFlag(Qt::AlignLeft) ? 0 : side.testFlag(Qt::AlignRight) ? 1 : 0.5;
    const double down = side.testFlag(Qt::AlignTop) ? 0 : side.testFlag(Qt::AlignBottom) ? 1 : 0.5;
    return {anchor - QPointF(across * size.width(), down * size.height()), size};
}

/// Radii are chosen so that all shapes look equally heavy.
QPolygonF polygonOf(Marker marker, QPointF centre, double radius)
{
    struct Shape {
        int corners;
        double turn;
        double radius;
        double inner = 1;
    };
    static constexpr std::array<Shape, 6> shapes{
        {{4, 0.125, 1.25}, {3, 0, 1.35}, {4, 0, 1.28}, {3, 0.5, 1.35}, {5, 0, 1.14}, {10, 0, 1.5, 0.5}}};
    const Shape& shape = shapes[static_cast<size_t>(marker) - static_cast<size_t>(Marker::Square)];
    QPolygonF polygon;
    for (int corner = 0; corner < shape.corners; ++corner) {
        const double angle = 2 * std::numbers::pi * (shape.turn + double(corner) / shape.corners);
        const double reach = radius * shape.radius * (corner % 2 == 1 ? shape.inner : 1);
        polygon << centre + QPointF(std::sin(angle), -std::cos(angle)) * reach;
    }
    return polygon;
}

} // namespace

QString subscript(const QString& text)
{
    return QChar(startLow) + text + QChar(endScript);
}

QString superscript(const QString& text)
{
    return QChar(startHigh) + text + QChar(endScript);
}

QString withoutScripts(QString text)
{
    return text.replace(QChar(startLow), u'_').replace(QChar(startHigh), u'^').remove(QChar(endScript));
}

TextMeasure::TextMeasure(double fontSize)
    : em(fontSize), m_regular(designFont(QFont::Normal)), m_strong(designFont(QFont::Medium))
{
}

double TextMeasure::unit(const TextStyle& style) const
{
    return em * style.size / designSize;
}

double TextMeasure::width(const QString& text, const TextStyle& style) const
{
    const QFontMetricsF metrics(font(style));
    double total = 0;
    for (const Run& run : runsOf(text))
        total += metrics.horizontalAdvance(run.text) * run.size;
    return total * unit(style);
}

QString TextMeasure::elided(const QString& text, double room, const TextStyle& style) const
{
    if (width(text, style) <= room + 1e-6)
        return text;
    // Model names tend to differ at their ends.
    return QFontMetricsF(font(style))
        .elidedText(withoutScripts(text).simplified(), Qt::ElideMiddle, room / unit(style));
}

QString TextMeasure::cut(const QString& text, Qt::TextElideMode end, double room,
                         const TextStyle& style) const
{
    return QFontMetricsF(font(style)).elidedText(text, end, std::max(0.0, room) / unit(style));
}

QStringList TextMeasure::wrapped(const QString& text, double room, int mostLines,
                                 const TextStyle& style) const
{
    const double space = width(" ", style);
    QStringList lines;
    double used = 0;
    for (const QString& word : wordsOf(text)) {
        const double wide = width(word, style);
        if (lines.isEmpty() || (used + space + wide > room && lines.size() < mostLines)) {
            lines << word;
            used = wide;
        } else {
            lines.back() += u' ' + word;
            used += space + wide;
        }
    }
    for (QString& line : lines)
        line = elided(line, room + 0.1 * em, style);
    return lines;
}

QRectF TextMeasure::box(const QString& text, QPointF anchor, Qt::Alignment side, const TextStyle& style) const
{
    return anchored({width(text, style), 1.1 * em * style.size}, anchor, side);
}

Canvas::Canvas(QPainter& painter, const Style& style, const ViewState& view)
    : TextMeasure(style.fontSize), painter(painter), style(style), theme(*style.theme), view(view),
      m_pixel(style.vector ? 0 : 1 / painter.deviceTransform().m11())
{
}

void Canvas::write(const QString& text, const QTransform& placement, const TextStyle& style)
{
    const QTransform before = painter.transform();
    const QFontMetricsF metrics(font(style));
    painter.setFont(font(style));
    painter.setPen(style.color.isValid() ? style.color : theme.text);
    double x = 0;
    for (const Run& run : runsOf(text)) {
        const double scale = unit(style) * run.size;
        const double baseline = (0.88 + run.drop) * em * style.size;
        painter.setTransform(QTransform(scale, 0, 0, scale, x, baseline) * placement * before);
        painter.drawText(QPointF(), run.text);
        x += metrics.horizontalAdvance(run.text) * scale;
    }
    painter.setTransform(before);
}

QRectF Canvas::text(const QString& text, QPointF anchor, Qt::Alignment side, const TextStyle& style)
{
    const QRectF place = box(text, anchor, side, style);
    if (!text.isEmpty()) {
        write(text, QTransform::fromTranslate(place.left(), place.top()), style);
        scene.texts.push_back({withoutScripts(text), place});
    }
    return place;
}

void Canvas::upright(const QString& text, QPointF anchor, Qt::Alignment side, const TextStyle& style)
{
    if (text.isEmpty())
        return;
    const QRectF place = anchored(box(text, anchor, side, style).size().transposed(), anchor, side);
    write(text, QTransform::fromTranslate(place.left(), place.bottom()).rotate(-90), style);
    scene.texts.push_back({withoutScripts(text), place});
}

void Canvas::uprightLines(const QStringList& lines, double left, double middle)
{
    for (const QString& line : lines) {
        upright(line, {left, middle}, Qt::AlignLeft);
        left += lineHeight();
    }
}

double Canvas::hairline() const
{
    const double wanted = 0.06 * em;
    return m_pixel > 0 ? std::max(1.0, std::round(wanted / m_pixel)) * m_pixel : wanted;
}

QRectF Canvas::snapped(const QRectF& box) const
{
    if (m_pixel == 0)
        return box;
    const auto snap = [this](double value) { return std::round(value / m_pixel) * m_pixel; };
    return {QPointF(snap(box.left()), snap(box.top())), QPointF(snap(box.right()), snap(box.bottom()))};
}

void Canvas::use(const QPen& pen, const QBrush& brush)
{
    // An SVG gets a new group for every change of state, even one that changes nothing.
    if (painter.pen() != pen)
        painter.setPen(pen);
    if (painter.brush() != brush)
        painter.setBrush(brush);
}

void Canvas::rule(QPointF from, QPointF to, const QColor& color)
{
    use(QPen(Qt::NoPen), color);
    painter.drawRect(snapped(grown(QRectF(from, to).normalized(), hairline() / 2).translated(1e-4, 1e-4)));
}

QPen Canvas::pen(const Look& look) const
{
    QPen result(translucent(colorOf(look, theme), look.opacity), 0.135 * em * look.weight, Qt::SolidLine,
                look.line == Line::Dashed ? Qt::FlatCap : Qt::RoundCap, Qt::RoundJoin);
    if (look.line == Line::Dashed)
        result.setDashPattern({3.6 / look.weight, 2.2 / look.weight});
    if (look.line == Line::Dotted)
        result.setDashPattern({0.1, 2.4 / look.weight});
    return result;
}

QColor Canvas::inside(const Look& look, Fill fill) const
{
    const double paleness = fill == Fill::Solid ? 0 : fill == Fill::Half ? 0.6 : 1;
    return translucent(mixed(colorOf(look, theme), theme.surface, paleness), look.opacity);
}

void Canvas::marker(QPointF centre, const Look& look, Fill fill)
{
    const double edge = 0.095 * em * std::min(look.weight, 1.0);
    const bool faded = look.opacity < 1 && fill == Fill::Solid;
    const QColor color = translucent(colorOf(look, theme), look.opacity);
    use(faded ? QPen(Qt::NoPen) : QPen(color, edge, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin),
        inside(look, fill));
    const double size = radius(look) - (faded ? 0 : edge / 2);
    if (look.marker == Marker::Circle)
        painter.drawEllipse(centre, size, size);
    else if (look.marker != Marker::None)
        painter.drawPolygon(polygonOf(look.marker, centre, size));
}

void Canvas::block(const QRectF& box, const Look& look, Fill fill)
{
    const double edge = std::min({hairline(), box.width() / 2, box.height() / 2});
    use(QPen(translucent(colorOf(look, theme), look.opacity), edge, Qt::SolidLine, Qt::FlatCap,
             Qt::MiterJoin),
        inside(look, fill));
    painter.drawRect(grown(snapped(box), -edge / 2));
}

double Canvas::ring(QPointF centre, const Look& look)
{
    const double size = radius(look) * 1.35 + 0.22 * em;
    use(QPen(theme.text, 0.12 * em), Qt::NoBrush);
    painter.drawEllipse(centre, size, size);
    return size;
}

void Canvas::outline(const QRectF& box)
{
    const double edge = 2 * hairline();
    for (const auto& [color, margin] :
         {std::pair(theme.surface, -edge / 4), std::pair(theme.text, edge / 2)}) {
        use(QPen(color, edge, Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin), Qt::NoBrush);
        painter.drawRect(grown(snapped(box), margin));
    }
}

} // namespace ga::ui
