#include "ui/plots/heatmap/heatmap_cells.h"

#include "ui/format.h"
#include "ui/plots/legend.h"

#include <QPainterPath>

#include <algorithm>
#include <cmath>

namespace ga::ui {
namespace {

/// More cells than this along a side make a vector file slow to open, and are finer than print shows.
constexpr int mostVectorLanes = 256;
constexpr int mostDetailedCells = 20'000;
/// More numbers than this hide the pattern, and take longer to draw than a frame lasts.
constexpr int mostWrittenCells = 600;

// The shades are the colour bar's, then the same faded, then these two.
constexpr int pendingShade = 2 * ColorBar::levels;
constexpr int missingShade = pendingShade + 1;

int blocksIn(int lanes, int block)
{
    return (lanes + block - 1) / block;
}

QString valueText(float value, int decimals)
{
    const bool zero = std::abs(value) < 0.5 * std::pow(10.0, -decimals);
    return formatNumber(zero ? 0 : value, decimals);
}

} // namespace

Lanes::Lanes(int count, double firstShare, double lastShare, double from, double to)
    : count(count), size((to - from) / ((lastShare - firstShare) * count)),
      origin(from - firstShare * count * size), first(at(from + 1e-6 * size)), end(at(to - 1e-6 * size) + 1)
{
}

int Lanes::at(double position) const
{
    return std::clamp(static_cast<int>(std::floor((position - origin) / size)), 0, count - 1);
}

QRectF cellBox(const Lanes& rows, const Lanes& columns, int row, int column, int block)
{
    return {columns.edge(column * block), rows.edge(row * block), block * columns.size, block * rows.size};
}

HeatmapCells::HeatmapCells(std::shared_ptr<const Heatmap> map)
    : m_map(std::move(map)), m_bar(m_map->colors, m_map->centre, m_map->values)
{
    m_pyramid.push_back({1, m_map->rows, m_map->columns, m_map->values});
    while (std::max(m_pyramid.back().rows, m_pyramid.back().columns) > mostVectorLanes / 2) {
        const Pooled fine = m_pyramid.back();
        Pooled coarse{2 * fine.block, blocksIn(fine.rows, 2), blocksIn(fine.columns, 2)};
        std::vector<float> values(size_t(coarse.rows) * coarse.columns, NAN);
        for (int row = 0; row < fine.rows; ++row) {
            const float* source = &fine.values[size_t(row) * fine.columns];
            float* target = &values[size_t(row / 2) * coarse.columns];
            for (int column = 0; column < fine.columns; ++column)
                if (source[column] > target[column / 2] || std::isnan(target[column / 2]))
                    target[column / 2] = source[column];
        }
        coarse.values =
            *m_storage.emplace_back(std::make_shared<const std::vector<float>>(std::move(values)));
        m_pyramid.push_back(coarse);
    }
}

HeatmapCells HeatmapCells::recolored(const Limits& limits) const
{
    HeatmapCells cells = *this;
    if (limits.any()) {
        const Scale scale = limited(m_bar.scale(), limits);
        Axis axis = m_map->colors;
        axis.low = scale.low;
        axis.high = scale.high;
        cells.m_bar = ColorBar(axis, m_map->centre, m_map->values);
    }
    return cells;
}

void HeatmapCells::draw(Canvas& canvas, const QRectF& plot, const Lanes& rows, const Lanes& columns) const
{
    const int height = rows.end - rows.first;
    const int width = columns.end - columns.first;
    const auto pooled = std::find_if(m_pyramid.begin(), m_pyramid.end() - 1, [&](const Pooled& candidate) {
        return canvas.style.vector ? blocksIn(std::max(height, width), candidate.block) <= mostVectorLanes
                                   : candidate.block * std::min(rows.size, columns.size) >= canvas.pixel();
    });
    const bool detailed = pooled->block == 1 && height * width <= mostDetailedCells;
    const Clip clip(canvas, plot);
    if (canvas.style.vector || detailed)
        drawShapes(canvas, *pooled, rows, columns);
    else
        drawImage(canvas, *pooled, rows, columns);
    if (pooled->block == 1 && (detailed || !m_map->struck.empty()))
        drawDetails(canvas, plot, rows, columns);
    if (pooled->block == 1 && !m_map->gaps.empty())
        drawGaps(canvas, plot, rows);
}

/// Neighbouring gaps are one band with one label.
void HeatmapCells::drawGaps(Canvas& canvas, const QRectF& plot, const Lanes& rows) const
{
    for (int first = rows.first, end = first; first < rows.end; first = ++end) {
        QStringList names;
        for (; end < rows.end && m_map->isGap(end); ++end)
            names << m_map->gaps[end];
        if (names.empty())
            continue;
        names.removeDuplicates();
        const QRectF band =
            plot.intersected({plot.left(), rows.edge(first), plot.width(), rows.size * (end - first)});
        canvas.painter.fillRect(canvas.snapped(band).adjusted(0, 0, -canvas.hairline(), -canvas.hairline()),
                                mixed(canvas.theme.raised, canvas.theme.border, 0.3));
        const QString label = names.join(", ");
        const double size = std::min(
            {smallText, band.height() / (1.3 * canvas.em), 0.9 * band.width() / canvas.width(label)});
        if (size >= 0.6)
            canvas.text(label, band.center(), Qt::AlignCenter, {size, canvas.theme.muted});
    }
}

int HeatmapCells::shadeOf(const Pooled& pooled, int row, int column) const
{
    if (pooled.block == 1 && m_map->isGap(row))
        return -1;
    if (row * pooled.block >= m_map->rowsDone.value_or(m_map->rows))
        return pendingShade;
    const size_t index = size_t(row) * pooled.columns + column;
    const int level = m_bar.levelOf(pooled.values[index]);
    if (level < 0)
        return m_map->missingName.isEmpty() ? -1 : missingShade;
    return pooled.block == 1 && !m_map->struck.empty() && m_map->struck[index] ? level + ColorBar::levels
                                                                               : level;
}

/// Poor fits tend to have extreme values, so at full strength they would be all that one sees.
std::vector<QColor> HeatmapCells::shades(const Theme& theme) const
{
    std::vector<QColor> result = m_bar.colors(theme);
    for (int level = 0; level < ColorBar::levels; ++level)
        result.push_back(mixed(result[level], theme.raised, 0.58));
    result.insert(result.end(), {mixed(theme.surface, theme.raised, 0.6), theme.border});
    return result;
}

void HeatmapCells::drawImage(Canvas& canvas, const Pooled& pooled, const Lanes& rows,
                             const Lanes& columns) const
{
    std::vector<QRgb> pixels{0};
    for (const QColor& color : shades(canvas.theme))
        pixels.push_back(color.rgb());
    const int top = rows.first / pooled.block;
    const int left = columns.first / pooled.block;
    QImage image(blocksIn(columns.end, pooled.block) - left, blocksIn(rows.end, pooled.block) - top,
                 QImage::Format_ARGB32_Premultiplied);
    for (int row = 0; row < image.height(); ++row) {

        auto* line = reinterpret_cast<QRgb*>(image.scanLine(row));
        for (int column = 0, width = image.width(); column < width; ++column)
            line[column] = pixels[shadeOf(pooled, top + row, left + column) + 1];
    }
    const QRectF corner = cellBox(rows, columns, top, left, pooled.block);
    canvas.painter.drawImage(
        QRectF(corner.topLeft(), QSizeF(corner.width() * image.width(), corner.height() * image.height())),
        image);
}

void HeatmapCells::drawShapes(Canvas& canvas, const Pooled& pooled, const Lanes& rows,
                              const Lanes& columns) const
{
    // Large cells stand apart. Small ones overlap a little in a vector file, or viewers would show seams.
    const double side = pooled.block * std::min(rows.size, columns.size);
    const bool apart = side > 0.8 * canvas.em;
    const double overlap = canvas.style.vector ? std::min(0.02 * canvas.em, 0.1 * side) : 0;
    const double inset = apart ? canvas.hairline() : -overlap;

    const int left = columns.first / pooled.block;
    const int right = blocksIn(columns.end, pooled.block);

    const std::vector<QColor> colors = shades(canvas.theme);
    std::vector<QList<QRectF>> boxes(colors.size());
    for (int row = rows.first / pooled.block; row < blocksIn(rows.end, pooled.block); ++row) {
        for (int column = left; column < right; ++column) {
            const int shade = shadeOf(pooled, row, column);
            QRectF box = cellBox(rows, columns, row, column, pooled.block);
            while (!apart && column + 1 < right && shadeOf(pooled, row, column + 1) == shade)
                box.setRight(cellBox(rows, columns, row, ++column, pooled.block).right());
            if (shade >= 0)
                boxes[shade] << canvas.snapped(box).adjusted(0, 0, -inset, -inset);
        }
    }
    canvas.painter.setPen(Qt::NoPen);
    for (size_t shade = 0; shade < colors.size(); ++shade) {
        QPainterPath path;
        path.setFillRule(Qt::WindingFill);
        for (const QRectF& box : boxes[shade]) {
            if (canvas.style.vector)
                path.addRect(box);
            else
                canvas.painter.fillRect(box, colors[shade]);
        }
        if (!path.isEmpty())
            canvas.painter.fillPath(path, colors[shade]);
    }
}

/// The text size at which every value in sight fits its cell, or 0 if that would be too small to read.
double HeatmapCells::valueSize(const Canvas& canvas, const Lanes& rows, const Lanes& columns) const
{
    constexpr double smallest = 0.68;
    if (m_map->decimals < 0 || !canvas.style.edits.values || rows.size < 1.35 * smallest * canvas.em ||
        columns.size < canvas.em ||
        (rows.end - rows.first) * (columns.end - columns.first) > mostWrittenCells)
        return 0;
    QString longest;
    for (int row = rows.first; row < rows.end; ++row) {
        for (int column = columns.first; column < columns.end; ++column) {
            const QString text =
                valueText(m_map->values[size_t(row) * m_map->columns + column], m_map->decimals);
            if (text.size() > longest.size())
                longest = text;
        }
    }
    const double size =
        std::min({smallText, rows.size / (1.35 * canvas.em), 0.82 * columns.size / canvas.width(longest)});
    return size >= smallest ? size : 0;
}

void HeatmapCells::drawDetails(Canvas& canvas, const QRectF& plot, const Lanes& rows,
                               const Lanes& columns) const
{
    const std::vector<QColor> colors = shades(canvas.theme);
    const double textSize = valueSize(canvas, rows, columns);
    const double side = std::min(rows.size, columns.size);
    std::array<QList<QLineF>, 2> strikes; // on light cells and on dark ones
    for (int row = rows.first; row < std::min(rows.end, m_map->rowsDone.value_or(rows.end)); ++row) {
        for (int column = columns.first; column < columns.end; ++column) {
            const size_t index = size_t(row) * m_map->columns + column;
            const int shade = shadeOf(m_pyramid.front(), row, column);
            const double gap = side > 0.8 * canvas.em ? canvas.hairline() : 0;
            const QRectF box = canvas.snapped(cellBox(rows, columns, row, column)).adjusted(0, 0, -gap, -gap);
            if (shade < 0 || shade == missingShade) {
                if (shade == missingShade)
                    canvas.marker(box.center(), {Ink::Muted, Marker::Circle, Line::None,
                                                 std::min(0.35, 0.6 * side / canvas.em)});
                continue;
            }
            const TextStyle style{textSize, readableOn(colors[shade])};
            double clear = 0; // the share of the diagonal that the value covers
            if (textSize > 0 && (m_map->writesZeros || m_map->values[index] != 0)) {
                const auto word = m_map->words.find(static_cast<int>(index));
                const QString text = word != m_map->words.end()
                                         ? word->second
                                         : valueText(m_map->values[index], m_map->decimals);
                const QRectF place = canvas.box(text, box.center(), Qt::AlignCenter, style);
                if (plot.contains(place))
                    canvas.text(text, box.center(), Qt::AlignCenter, style);
                clear = std::min({1.15 * place.width() / box.width(), place.height() / box.height(), 0.66});
            }
            if (!m_map->struck.empty() && m_map->struck[index])
                strikes[style.color == Qt::white ? 1 : 0] << hatching(canvas, box, clear);
        }
    }
    for (const int dark : {0, 1}) {
        canvas.painter.setPen(strikePen(canvas, dark == 1 ? Qt::black : Qt::white, side));
        for (const QLineF& line : strikes[dark])
            canvas.painter.drawLine(line);
    }
}

} // namespace ga::ui
