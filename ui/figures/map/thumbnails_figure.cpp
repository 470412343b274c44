#include "ui/figures/map/map_figure.h"
#include "ui/figures/phrases.h"
#include "ui/plots/canvas.h"

namespace ga::ui {
namespace {

class ThumbnailsFigure : public Figure {
public:
    ThumbnailsFigure(FigureInfo info, MapThumbnails all) : Figure(std::move(info)), m_all(std::move(all)) {}

private:
    /// Each has a scale of its own, as the pattern is what matters.
    QImage imageOf(const std::vector<float>& map, const Theme& theme) const
    {
        constexpr float faintest = 0.05F;
        constexpr int levels = 32;
        std::array<QRgb, levels + 1> colors{};
        for (int level = 0; level <= levels; ++level)
            colors[level] = theme.sequential(1.0 * level / levels).rgb();
        const float top = std::max(faintest, std::ranges::max(map));
        QImage image(m_all.size, m_all.size, QImage::Format_RGB32);
        for (int cell = 0; cell < std::ssize(map); ++cell)
            image.setPixel(cell % m_all.size, cell / m_all.size,
                           colors[std::lround(levels * std::sqrt(map[cell] / top))]);
        return image;
    }

    void draw(Canvas& canvas, QRectF area) const override
    {
        const TextStyle style = canvas.muted(labelText);
        area.adjust(canvas.width("000", style) + canvas.lineHeight(), 0, 0, -2 * canvas.lineHeight());
        canvas.scene.plot = area;
        canvas.upright("Layer", {area.left() - canvas.width("000", style), area.center().y()},
                       Qt::AlignRight);
        canvas.text("Head", {area.center().x(), area.bottom() + canvas.lineHeight()}, Qt::AlignTop);
        const QSizeF size(area.width() / m_all.heads, area.height() / m_all.layers);
        const auto stride = [&](double room, double each) {
            return static_cast<int>(std::ceil(room / each));
        };
        for (int layer = 0; layer < m_all.layers; layer += stride(canvas.lineHeight(style), size.height()))
            canvas.text(QString::number(layer),
                        {area.left() - 0.3 * canvas.em, area.top() + (layer + 0.5) * size.height()},
                        Qt::AlignRight, style);
        for (int head = 0; head < m_all.heads; head += stride(canvas.width("000", style), size.width()))
            canvas.text(QString::number(head), {area.left() + (head + 0.5) * size.width(), area.bottom()},
                        Qt::AlignTop, style);
        for (int id = 0; id < std::ssize(m_all.maps); ++id) {
            if (m_all.maps[id].empty())
                continue;
            const int layer = id / m_all.heads;
            const int head = id % m_all.heads;
            const QRectF box =
                grown({area.topLeft() + QPointF(head * size.width(), layer * size.height()), size},
                      -0.04 * std::min(size.width(), size.height()));
            canvas.painter.drawImage(box, imageOf(m_all.maps[id], canvas.theme));
            if (canvas.view.selection.contains(id))
                canvas.outline(box);
            canvas.scene.items.push_back(
                {id, box, QString("Layer %1, head %2\nClick to open its map.").arg(layer).arg(head), false});
        }
    }

    MapThumbnails m_all;
};

} // namespace

FigurePtr thumbnailsFigure(const MapThumbnails& thumbnails, const QString& title)
{
    return std::make_shared<ThumbnailsFigure>(
        FigureInfo{
            .name = "thumbnails",
            .title = title,
            .subtitle = "Every head's attention over " + counted(thumbnails.tokens, "token"),
            .caption =
                "Queries run down and keys across. The sinks are hidden, and each map has its own scale.",
            .aspect = std::clamp(1.0 * thumbnails.layers / thumbnails.heads, 0.5, 1.3)},
        thumbnails);
}

} // namespace ga::ui
