#include "ui/plots/heatmap/heatmap.h"

#include "core/io/csv.h"
#include "ui/format.h"
#include "ui/plots/heatmap/heatmap_cells.h"
#include "ui/plots/legend.h"

#include <algorithm>
#include <cmath>

namespace ga::ui {
namespace {

// In ems.
constexpr double labelGap = 0.35;
constexpr double barGap = 0.9;
constexpr double longestLabel = 6;
constexpr double wordPitch = 0.66; ///< the least size of a cell whose word is shown

QString labelOf(const QStringList& labels, int lane)
{
    return lane < labels.size() ? labels[lane] : QString::number(lane);
}

std::string cellsCsv(const Heatmap& map)
{
    const auto cell = [](const QString& text) { return CsvCell(withoutScripts(text).toStdString()); };
    std::vector<CsvCell> cells{cell(map.rowTitle + " \\ " + map.columnTitle)};
    for (int column = 0; column < map.columns; ++column)
        cells.push_back(cell(labelOf(map.columnLabels, column)));
    std::string csv = csvLine(cells);
    for (int row = 0; row < map.rowsDone.value_or(map.rows); ++row) {
        cells = {cell(labelOf(map.rowLabels, row))};
        for (int column = 0; column < map.columns; ++column)
            cells.emplace_back(double(map.values[size_t(row) * map.columns + column]));
        csv += csvLine(cells);
    }
    return csv;
}

/// The least of 1, 2, 5, 10 … lanes that spans `room`.
int strideFor(const Lanes& lanes, double room)
{
    for (int power = 1;; power *= 10)
        for (const int factor : {1, 2, 5})
            if (factor * power * lanes.size >= room || factor * power > lanes.count)
                return factor * power;
}

/// The share of all lanes that lies from the first to the last of those that `limits` name.
Scale lanesWithin(const Limits& limits, int count)
{
    const double first = std::clamp(std::round(limits.low.value_or(0)), 0.0, count - 1.0);
    const double last = std::clamp(std::round(limits.high.value_or(count)), first, count - 1.0);
    return {first / count, (last + 1) / count};
}

class HeatmapFigure : public Figure {
public:
    explicit HeatmapFigure(const std::shared_ptr<const Heatmap>& map)
        : Figure(infoOf(map)), m_map(map), m_cells(map)
    {
        using Swatch = LegendEntry::Swatch;
        const auto done = map->values.begin() + ptrdiff_t(map->rowsDone.value_or(map->rows)) * map->columns;
        if (!map->struck.empty())
            m_legend.push_back({.name = map->struckName, .swatch = Swatch::Struck});
        for (const Heatmap::Badge& badge : map->badges) {
            if (!badge.cells.empty())
                m_legend.push_back(
                    {badge.name, {Ink::Text, badge.marker, Line::None, badge.faint ? 0.5 : 1}, Fill::Hollow});
        }
        const auto isMissing = [&](const float& value) {
            return std::isnan(value) &&
                   !map->isGap(static_cast<int>((&value - map->values.data()) / map->columns));
        };
        if (!map->missingName.isEmpty() && std::any_of(map->values.begin(), done, isMissing))
            m_legend.push_back({.name = map->missingName, .swatch = Swatch::Empty});
    }

    EditableScales scales() const override
    {
        return {Scale{-0.5, m_map->columns - 0.5}, Scale{-0.5, m_map->rows - 0.5},
                m_cells.colorBar().scale()};
    }

private:
    struct Layout {
        QRectF plot;
        Lanes rows;
        Lanes columns;
        bool words = false;
        QSizeF labels; ///< the room for those of rows, and for those of columns
    };

    static FigureInfo infoOf(const std::shared_ptr<const Heatmap>& map)
    {
        FigureInfo info = map->info;
        if (!info.csv)
            info.csv = [map] { return cellsCsv(*map); };
        return info;
    }

    void draw(Canvas& canvas, QRectF area) const override
    {
        if (m_map->values.empty())
            return;
        std::vector<LegendEntry> legend = m_legend;
        std::erase_if(legend, [&](const LegendEntry& entry) {
            return !canvas.style.edits.marks && entry.look.marker != Marker::None;
        });
        area = drawLegend(canvas, legend, area);
        const HeatmapCells cells = m_cells.recolored(canvas.style.edits.colors);
        Layout layout = layOut(canvas, area, cells.colorBar(), m_map->wordLabels);
        if (layout.words && canvas.style.interactive &&
            std::min(layout.rows.size, layout.columns.size) < wordPitch * canvas.em)
            layout = layOut(canvas, area, cells.colorBar(), false);
        const QRectF& plot = layout.plot;
        cells.draw(canvas, plot, layout.rows, layout.columns);
        if (canvas.style.edits.marks)
            drawBadges(canvas, layout);
        drawRowLabels(canvas, layout);
        drawColumnLabels(canvas, layout);
        cells.colorBar().draw(canvas, plot.right() + barGap * canvas.em, plot.top(), plot.height());

        Scene& scene = canvas.scene;
        scene.plot = plot;
        scene.smallestZoom = {std::min(1.0, 4.0 / m_map->columns), std::min(1.0, 4.0 / m_map->rows)};
        scene.grid = gridOf(layout);
        for (const int id : canvas.view.selection)
            if (const std::optional<Item> cell = scene.item(id); cell && cell->box.intersects(plot))
                canvas.outline(cell->box.intersected(plot));
    }

    QString shownLabel(const QStringList& labels, int lane, bool words) const
    {
        return m_map->wordLabels && !words ? QString::number(lane) : labelOf(labels, lane);
    }

    double widest(const Canvas& canvas, const QStringList& labels, int count, bool words) const
    {
        const double limit = longestLabel * canvas.em;
        if (labels.isEmpty() || (m_map->wordLabels && !words))
            return canvas.width(QString::number(count - 1), canvas.muted());
        if (count > 200) // measuring each would slow every step of a zoom
            return 0.75 * limit;
        double result = 0;
        for (const QString& label : labels)
            result = std::max(result, canvas.width(label, canvas.muted(words ? labelText : smallText)));
        return std::min(result, limit);
    }

    Layout layOut(const Canvas& canvas, const QRectF& area, const ColorBar& bar, bool words) const
    {
        const double em = canvas.em;
        const Heatmap& map = *m_map;
        const double limit = 0.25 * std::min(area.width(), area.height());
        const QSizeF labels(std::min(widest(canvas, map.rowLabels, map.rows, words), limit),
                            words ? std::min(widest(canvas, map.columnLabels, map.columns, true), limit)
                                  : canvas.lineHeight(canvas.muted()));
        const double beside = canvas.lineHeight() + (labelGap + 0.25) * em;
        QRectF plot =
            area.adjusted(labels.width() + beside, 0.5 * em, 0, -labels.height() - beside + 0.2 * em);
        const double left = plot.left();
        const double middle = plot.center().y();
        const double shape = double(map.columns) / map.rows;
        // The bar's width depends on the plot's height, which for square cells depends on the bar's width.
        for (int pass = 0; pass < 2; ++pass) {
            const double room = area.right() - left - barGap * em - bar.width(canvas, plot.height());
            plot.setWidth(map.square ? std::min(room, plot.height() * shape) : room);
            if (map.square)
                plot.setHeight(plot.width() / shape);
            plot.moveCenter({left + room / 2, middle});
        }
        plot = canvas.snapped(plot);
        const QRectF& zoom = canvas.view.zoom;
        const Scale rows = lanesWithin(canvas.style.edits.y, map.rows).part(zoom.top(), zoom.bottom());
        const Scale columns = lanesWithin(canvas.style.edits.x, map.columns).part(zoom.left(), zoom.right());
        return {plot, Lanes(map.rows, rows.low, rows.high, plot.top(), plot.bottom()),
                Lanes(map.columns, columns.low, columns.high, plot.left(), plot.right()), words, labels};
    }

    /// In the corner, clear of a written value; in the middle of a cell that is too small for that.
    void drawBadges(Canvas& canvas, const Layout& layout) const
    {
        const double side = std::min(layout.rows.size, layout.columns.size);
        const bool roomy = side > 0.9 * canvas.em;
        const double weight = std::min(0.85, (roomy ? 0.55 : 1.2) * side / canvas.em);
        const double inset = 1.45 * canvas.radius({.weight = weight});
        const Clip clip(canvas, layout.plot);
        for (const Heatmap::Badge& badge : m_map->badges) {
            const Look look{Ink::Text, badge.marker, Line::None,
                            badge.keepsSize ? 0.85 : weight * (badge.faint ? 0.5 : 1)};
            for (const int id : badge.cells) {
                const QRectF box =
                    cellBox(layout.rows, layout.columns, id / m_map->columns, id % m_map->columns);
                const QPointF corner = badge.opposite ? box.topRight() + QPointF(-inset, inset)
                                                      : box.topLeft() + QPointF(inset, inset);
                const QPointF centre = roomy ? corner : box.center();
                // Light inside and dark around, in either theme, so that it shows on any colour.
                if (canvas.theme.dark)
                    canvas.marker(centre, {Ink::Surface, look.marker, Line::None, look.weight + 0.3});
                canvas.marker(centre, look, canvas.theme.dark ? Fill::Solid : Fill::Hollow);
            }
        }
    }

    /// An export cannot be zoomed, so where its words do not all fit, it has every few.
    static int wordStride(const Canvas& canvas, const Lanes& lanes)
    {
        return lanes.size >= wordPitch * canvas.em ? 1 : static_cast<int>(std::ceil(canvas.em / lanes.size));
    }

    static TextStyle wordStyle(const Canvas& canvas, const Lanes& lanes)
    {
        return {std::min(labelText, wordStride(canvas, lanes) * lanes.size / (1.11 * canvas.em))};
    }

    void drawRowLabels(Canvas& canvas, const Layout& layout) const
    {
        const auto& [plot, rows, columns, words, labels] = layout;
        const TextStyle style = words ? wordStyle(canvas, rows) : canvas.muted();
        const int stride =
            words ? wordStride(canvas, rows) : strideFor(rows, (rows.count > 40 ? 1.8 : 1.05) * canvas.em);
        const double right = plot.left() - labelGap * canvas.em;
        for (int row = rows.first; row < rows.end; ++row) {
            const double y = rows.edge(row + 0.5);
            if (row % stride == 0 && y >= plot.top() && y <= plot.bottom())
                canvas.text(canvas.elided(shownLabel(m_map->rowLabels, row, words), labels.width(), style),
                            {right, y}, Qt::AlignRight, style);
        }
        canvas.upright(canvas.elided(m_map->rowTitle, plot.height()),
                       {right - labels.width() - 0.35 * canvas.em, plot.center().y()}, Qt::AlignRight);
    }

    void drawColumnLabels(Canvas& canvas, const Layout& layout) const
    {
        const auto& [plot, rows, columns, words, labels] = layout;
        const TextStyle style = words ? wordStyle(canvas, columns) : canvas.muted();
        const double room = widest(canvas, m_map->columnLabels, columns.count, false);
        const int stride = words ? wordStride(canvas, columns)
                                 : strideFor(columns, room + (columns.count > 40 ? 1.2 : 0.35) * canvas.em);
        const double top = plot.bottom() + (labelGap + 0.15) * canvas.em;
        for (int column = columns.first; column < columns.end; ++column) {
            const double x = columns.edge(column + 0.5);
            if (column % stride != 0 || x < plot.left() || x > plot.right())
                continue;
            const QString label = shownLabel(m_map->columnLabels, column, words);
            if (words)
                canvas.upright(canvas.elided(label, labels.height(), style), {x, top}, Qt::AlignTop, style);
            else if (x + room / 2 < plot.right() + (barGap + 1) * canvas.em)
                canvas.text(canvas.elided(label, room, style), {x, top}, Qt::AlignTop, style);
        }
        canvas.text(canvas.elided(m_map->columnTitle, plot.width() + 4 * canvas.em),
                    {plot.center().x(), top + labels.height() + 0.05 * canvas.em}, Qt::AlignTop);
    }

    Scene::Grid gridOf(const Layout& layout) const
    {
        const auto idAt = [layout](QPointF position) {
            return layout.rows.at(position.y()) * layout.columns.count + layout.columns.at(position.x());
        };
        const auto cell = [layout, map = m_map](int id) {
            const int row = id / map->columns;
            const int column = id % map->columns;
            Item item{id, cellBox(layout.rows, layout.columns, row, column), {}, false};
            item.tip = map->tip
                           ? map->tip(row, column, map->values[id])
                           : withoutScripts(QString("%1 %2, %3 %4\n%5: %6")
                                                .arg(map->rowTitle, labelOf(map->rowLabels, row),
                                                     map->columnTitle, labelOf(map->columnLabels, column),
                                                     map->colors.title, formatNumber(map->values[id], 3)));
            if (map->wordLabels)
                item.guide = {layout.plot.left(), item.box.top(), layout.plot.width(), item.box.height()};
            return item;
        };
        return {m_map->rows, m_map->columns, idAt, cell};
    }

    std::shared_ptr<const Heatmap> m_map;
    HeatmapCells m_cells;
    std::vector<LegendEntry> m_legend;
};

} // namespace

FigurePtr heatmapFigure(Heatmap map)
{
    return std::make_shared<HeatmapFigure>(std::make_shared<const Heatmap>(std::move(map)));
}

} // namespace ga::ui
