#pragma once

#include "ui/plots/figure.h"
#include "ui/plots/marks.h"

#include <QFontMetricsF>
#include <QPainter>

namespace ga::ui {

struct TextStyle {
    double size = 1; ///< relative to the figure's font
    QColor color;    ///< the theme's text colour if not set
    bool strong = false;
};

/// Sizes of text, relative to the figure's font.
constexpr double smallText = 0.88;
constexpr double labelText = 0.82;

/// Measures text in fractions of a unit and without hinting, so that a layout is the same on every device.
class TextMeasure {
public:
    explicit TextMeasure(double fontSize);

    double lineHeight(const TextStyle& style = {}) const { return 1.25 * em * style.size; }
    double width(const QString& text, const TextStyle& style = {}) const;
    QString elided(const QString& text, double room, const TextStyle& style = {}) const;
    /// The same from one end, and with its spaces as they are.
    QString cut(const QString& text, Qt::TextElideMode end, double room, const TextStyle& style = {}) const;
    /// Lines no wider than `room`. The last takes whatever is left, elided.
    QStringList wrapped(const QString& text, double room, int mostLines, const TextStyle& style = {}) const;
    /// Where the text lies if the given side or corner of it is at `anchor`.
    QRectF box(const QString& text, QPointF anchor, Qt::Alignment side, const TextStyle& style = {}) const;

    const double em; ///< the font size, and the unit of every length in a figure

protected:
    const QFont& font(const TextStyle& style) const { return style.strong ? m_strong : m_regular; }
    double unit(const TextStyle& style) const;

private:
    QFont m_regular;
    QFont m_strong;
};

/// What every figure draws with. It notes in the scene where each text went.
class Canvas : public TextMeasure {
public:
    Canvas(QPainter& painter, const Style& style, const ViewState& view);

    TextStyle muted(double size = smallText) const { return {size, theme.muted}; }
    QRectF text(const QString& text, QPointF anchor, Qt::Alignment side, const TextStyle& style = {});
    /// Reads upwards. `side` is that of the box as it stands on the page.
    void upright(const QString& text, QPointF anchor, Qt::Alignment side, const TextStyle& style = {});
    /// An axis title along `extent`, whose lines were made by wrapped().
    void uprightLines(const QStringList& lines, double left, double middle);

    /// The width of axes and grid lines: whole pixels on a screen.
    double hairline() const;
    /// The size of a pixel, or 0 in a vector format.
    double pixel() const { return m_pixel; }
    /// Moves the edges onto pixels, so that they are sharp.
    QRectF snapped(const QRectF& box) const;
    /// A sharp level or upright hairline.
    void rule(QPointF from, QPointF to, const QColor& color);

    QPen pen(const Look& look) const;
    double radius(const Look& look) const { return 0.3 * em * look.weight; }
    QColor inside(const Look& look, Fill fill) const;
    void marker(QPointF centre, const Look& look, Fill fill = Fill::Solid);
    void block(const QRectF& box, const Look& look, Fill fill = Fill::Solid);
    /// Rings a selected marker, and returns the ring's radius.
    double ring(QPointF centre, const Look& look);
    /// Outlines a selected cell or bar.
    void outline(const QRectF& box);

    QPainter& painter;
    const Style style;
    const Theme& theme;
    const ViewState& view;
    Scene scene;

private:
    void write(const QString& text, const QTransform& placement, const TextStyle& style);
    void use(const QPen& pen, const QBrush& brush);

    double m_pixel = 0;
};

inline QRectF squareAround(QPointF centre, double radius)
{
    return {centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius};
}

inline QRectF grown(const QRectF& box, double margin)
{
    return box.adjusted(-margin, -margin, margin, margin);
}

/// Keeps painting inside a box while it lives.
class Clip {
public:
    Clip(Canvas& canvas, const QRectF& box) : m_painter(canvas.painter)
    {
        m_painter.save();
        m_painter.setClipRect(box, Qt::IntersectClip);
    }
    ~Clip() { m_painter.restore(); }
    Clip(const Clip&) = delete;
    Clip& operator=(const Clip&) = delete;

private:
    QPainter& m_painter;
};

} // namespace ga::ui
