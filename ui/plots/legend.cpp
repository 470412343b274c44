#include "ui/plots/legend.h"

namespace ga::ui {
namespace {

using Swatch = LegendEntry::Swatch;

double sampleWidth(const LegendEntry& entry)
{
    return entry.look.line != Line::None || entry.swatch == Swatch::Band ? 1.6 : 0.9;
}

void drawSample(Canvas& canvas, const LegendEntry& entry, const QRectF& box)
{
    const Theme& theme = canvas.theme;
    QPainter& painter = canvas.painter;
    const QRectF square = canvas.snapped(squareAround(box.center(), 0.4 * canvas.em));
    switch (entry.swatch) {
    case Swatch::Block:
        canvas.block(square, entry.look, entry.fill);
        return;
    case Swatch::Struck:
        painter.fillRect(square, theme.border);
        painter.setPen(strikePen(canvas, theme.border, square.width()));
        painter.drawLines(hatching(canvas, square));
        return;
    case Swatch::Empty:
        painter.fillRect(square, theme.border);
        canvas.marker(square.center(), {Ink::Muted, Marker::Circle, Line::None, 0.35});
        return;
    case Swatch::Band:
        painter.fillRect(canvas.snapped(box), translucent(theme.color(entry.look.ink), 0.18));
        break;
    case Swatch::None:
        break;
    }
    if (entry.look.line != Line::None) {
        painter.setPen(canvas.pen(entry.look));
        painter.drawLine(QPointF(box.left(), box.center().y()), QPointF(box.right(), box.center().y()));
    }
    Look look = entry.look;
    look.weight = std::clamp(look.weight, 0.75, 1.15);
    canvas.marker(box.center(), look, entry.fill);
}

} // namespace

QList<QLineF> hatching(const Canvas& canvas, const QRectF& cell, double clear)
{
    const QLineF diagonal(cell.bottomLeft(), cell.topRight());
    QList<QLineF> lines{diagonal};
    if (clear > 0)
        lines = {{diagonal.p1(), diagonal.pointAt(0.5 - clear / 2)},
                 {diagonal.pointAt(0.5 + clear / 2), diagonal.p2()}};
    if (std::min(cell.width(), cell.height()) > 0.7 * canvas.em) {
        const QPointF across(0.42 * cell.width(), 0);
        const QPointF down(0, 0.42 * cell.height());
        lines << QLineF(cell.topLeft() + down, cell.topLeft() + across)
              << QLineF(cell.bottomRight() - across, cell.bottomRight() - down);
    }
    return lines;
}

QPen strikePen(const Canvas& canvas, const QColor& cell, double cellSize)
{
    return {translucent(readableOn(cell), 0.45), std::min(0.075 * canvas.em, 0.16 * cellSize), Qt::SolidLine,
            Qt::FlatCap};
}

QRectF drawLegend(Canvas& canvas, const std::vector<LegendEntry>& entries, QRectF area)
{
    if (entries.empty())
        return area;
    const double em = canvas.em;
    const TextStyle style{smallText};
    const double pitch = 1.3 * em;
    const int mostRows = std::max(1, static_cast<int>(area.height() / 3 / pitch));
    const double counterWidth = canvas.width("+ 999 more", style);
    double x = area.left();
    int row = 0;
    const auto middle = [&] { return area.top() + (row + 0.4) * pitch; };
    for (size_t index = 0; index < entries.size(); ++index) {
        const LegendEntry& entry = entries[index];
        const double sample = sampleWidth(entry) * em;
        const double indent = sample + 0.35 * em;
        const QString name = canvas.elided(entry.name, area.width() - indent, style);
        const double width = indent + canvas.width(name, style);
        if (x + width > area.right() + 1e-6 && row + 1 < mostRows && x > area.left()) {
            x = area.left();
            ++row;
        }
        const bool needsCounter = row + 1 == mostRows && index + 1 < entries.size();
        if (x + width + (needsCounter ? em + counterWidth : 0) > area.right() + 1e-6) {
            canvas.text(QString("+ %1 more").arg(entries.size() - index), {x, middle()}, Qt::AlignLeft,
                        canvas.muted());
            break;
        }
        drawSample(canvas, entry, {x, middle() - 0.38 * em, sample, 0.76 * em});
        canvas.text(name, {x + indent, middle()}, Qt::AlignLeft, style);
        x += width + em;
    }
    area.setTop(area.top() + (row + 1) * pitch + 0.25 * em);
    return area;
}

} // namespace ga::ui
