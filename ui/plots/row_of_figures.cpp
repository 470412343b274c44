#include "ui/plots/row_of_figures.h"

#include "ui/plots/canvas.h"

namespace ga::ui {
namespace {

class RowOfFigures : public Figure {
public:
    RowOfFigures(FigureInfo info, std::vector<FigurePtr> figures)
        : Figure(std::move(info)), m_figures(std::move(figures))
    {
    }

private:
    void draw(Canvas& canvas, QRectF area) const override
    {
        const Style style{.theme = canvas.style.theme,
                          .fontSize = 0.85 * canvas.em,
                          .caption = false,
                          .vector = canvas.style.vector};
        canvas.scene.plot = area;
        area.setWidth(area.width() / static_cast<double>(m_figures.size()));
        for (const FigurePtr& figure : m_figures) {
            std::ranges::copy(figure->paint(canvas.painter, area, style).texts,
                              std::back_inserter(canvas.scene.texts));
            area.translate(area.width(), 0);
        }
    }

    std::vector<FigurePtr> m_figures;
};

} // namespace

FigurePtr rowOfFigures(FigureInfo info, std::vector<FigurePtr> figures)
{
    return std::make_shared<RowOfFigures>(std::move(info), std::move(figures));
}

} // namespace ga::ui
