#include "ui/plots/ranking.h"

#include "ui/format.h"
#include "ui/plots/canvas.h"
#include "ui/plots/legend.h"

#include <algorithm>
#include <cmath>

namespace ga::ui {
namespace {

class RankingFigure : public Figure {
public:
    explicit RankingFigure(Ranking ranking) : Figure(ranking.info), m_ranking(std::move(ranking))
    {
        std::vector<double> values;
        values.reserve(m_ranking.rows.size() + m_ranking.rules.size());
        for (const Ranking::Row& row : m_ranking.rows)
            values.push_back(row.value);
        for (const Rule& rule : m_ranking.rules) {
            values.push_back(rule.value);
            m_legend.push_back({rule.label, lookOf(rule)});
        }
        for (const Zone& zone : m_ranking.zones)
            m_legend.push_back({zone.label, {zone.ink}, Fill::Solid, LegendEntry::Swatch::Band});
        std::ranges::copy(m_ranking.legend, std::back_inserter(m_legend));
        m_scale = scaleFor(m_ranking.x, values);
    }

    EditableScales scales() const override { return {m_scale}; }

private:
    // In ems.
    static constexpr double roomyPitch = 1.15;
    static constexpr double widestPitch = 4;
    static constexpr double narrowestColumn = 21;
    static constexpr double columnGap = 1.2;

    /// What all columns share.
    struct Lanes {
        double pitch = 0;
        double names = 0; ///< the width of those, as of the next
        double values = 0;
        TextStyle style;
        int stride = 1; ///< between the rows that are named, where all cannot be
    };

    static Look lookOf(const Rule& rule) { return {rule.ink, Marker::None, rule.line, 0.75}; }

    void draw(Canvas& canvas, QRectF area) const override
    {
        const double em = canvas.em;
        const std::span<const Ranking::Row> rows = m_ranking.rows;
        if (rows.empty())
            return;
        area = drawLegend(canvas, m_legend, area);
        area.setBottom(area.bottom() - 2 * canvas.lineHeight() - 0.1 * em);
        const auto count = static_cast<double>(rows.size());
        const double columns = std::clamp(std::ceil(count * roomyPitch * em / area.height()), 1.0,
                                          std::max(1.0, std::floor(area.width() / (narrowestColumn * em))));
        const double each = std::ceil(count / columns);
        const double width = (area.width() + columnGap * em) / columns - columnGap * em;

        Lanes lanes{std::min(area.height() / each, widestPitch * em)};
        lanes.stride = static_cast<int>(std::ceil(0.55 * em / lanes.pitch));
        lanes.style.size = std::min(smallText, lanes.stride * lanes.pitch / (1.12 * em));
        for (const Ranking::Row& row : rows)
            lanes.names = std::max(lanes.names, canvas.width(row.name, {lanes.style.size, {}, row.strong}));
        lanes.names = std::min(lanes.names, 0.52 * width);
        if (m_ranking.decimals >= 0)
            lanes.values = canvas.width(formatNumber(-1, m_ranking.decimals), lanes.style) + 0.2 * em;

        canvas.scene.plot = area;
        area.translate(0, (area.height() - each * lanes.pitch) / 3);
        area.setSize({width, each * lanes.pitch});
        for (std::size_t first = 0; first < rows.size(); first += static_cast<std::size_t>(each)) {
            drawColumn(canvas, area, lanes,
                       rows.subspan(first, std::min(static_cast<std::size_t>(each), rows.size() - first)));
            area.translate(width + columnGap * em, 0);
        }
    }

    void drawGround(Canvas& canvas, const QRectF& plot, const Scale& x) const
    {
        const auto inside = [&](double value) { return x(std::clamp(value, x.low, x.high)); };
        for (const Zone& zone : m_ranking.zones)
            canvas.painter.fillRect(canvas.snapped({QPointF(inside(zone.from), plot.top()),
                                                    QPointF(inside(zone.to), plot.bottom())}),
                                    translucent(canvas.theme.color(zone.ink), 0.1));
        const double below = plot.bottom() + 0.25 * canvas.em;
        for (const Tick& tick :
             ticksFor(m_ranking.x, x, std::max(2, static_cast<int>(plot.width() / (3.2 * canvas.em))))) {
            if (!tick.label.isEmpty() && x(tick.value) < plot.right() - 0.6 * canvas.em)
                canvas.text(tick.label, {x(tick.value), below}, Qt::AlignTop, canvas.muted());
        }
        canvas.rule(plot.bottomLeft(), plot.bottomRight(), canvas.theme.faint);
        canvas.text(canvas.elided(m_ranking.x.title, plot.width()),
                    {plot.center().x(), below + canvas.lineHeight(canvas.muted())}, Qt::AlignTop);
        for (const Rule& rule : m_ranking.rules) {
            canvas.painter.setPen(canvas.pen(lookOf(rule)));
            if (x.shows(rule.value))
                canvas.painter.drawLine(QPointF(x(rule.value), plot.top()),
                                        QPointF(x(rule.value), plot.bottom()));
        }
    }

    void drawColumn(Canvas& canvas, const QRectF& area, const Lanes& lanes,
                    std::span<const Ranking::Row> rows) const
    {
        const double gap = 0.45 * canvas.em;
        const QRectF plot = area.adjusted(lanes.names + gap, 0, -lanes.values, 0);
        Scale x = limited(m_scale, canvas.style.edits.x);
        x.from = plot.left();
        x.to = plot.right();
        const auto boxOf = [&](std::size_t index) {
            return QRectF(area.left(), area.top() + static_cast<double>(index) * lanes.pitch, area.width(),
                          lanes.pitch);
        };
        for (std::size_t index = 0; index < rows.size(); ++index) {
            if (std::ranges::any_of(rows[index].ids,
                                    [&](int id) { return canvas.view.selection.contains(id); }))
                canvas.painter.fillRect(canvas.snapped(boxOf(index)), canvas.theme.selection);
        }
        drawGround(canvas, plot, x);
        const double root =
            m_ranking.rules.empty() ? x.from : x(std::clamp(m_ranking.rules[0].value, x.low, x.high));
        for (std::size_t index = 0; index < rows.size(); ++index) {
            const Ranking::Row& row = rows[index];
            const double y = boxOf(index).center().y();
            if (x.shows(row.value)) {
                Look look = row.look;
                look.weight *= std::min(1.0, lanes.style.size / labelText);
                canvas.rule({root, y}, {x(row.value), y}, translucent(colorOf(look, canvas.theme), 0.35));
                canvas.marker({x(row.value), y}, look, row.fill);
            }
            const TextStyle style{lanes.style.size, row.strong ? colorOf(row.look, canvas.theme) : QColor(),
                                  row.strong};
            if (index % lanes.stride == 0) {
                canvas.text(canvas.elided(row.name, lanes.names, style), {plot.left() - gap, y},
                            Qt::AlignRight, style);
                if (m_ranking.decimals >= 0)
                    canvas.text(formatNumber(row.value, m_ranking.decimals), {area.right(), y},
                                Qt::AlignRight, canvas.muted(style.size));
            }
            canvas.scene.items.push_back({row.ids.value(0, noItem), boxOf(index), row.tip, false});
        }
    }

    Ranking m_ranking;
    std::vector<LegendEntry> m_legend;
    Scale m_scale;
};

} // namespace

FigurePtr rankingFigure(Ranking ranking)
{
    ranking.info.aspect = std::clamp(0.25 + 0.027 * static_cast<double>(ranking.rows.size()), 0.4, 1.5);
    return std::make_shared<RankingFigure>(std::move(ranking));
}

} // namespace ga::ui
