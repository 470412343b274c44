#include "ui/pages/compare/series_view.h"

#include "core/experiments/series/report.h"
#include "ui/figures/series/series_figures.h"
#include "ui/figures/words.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/plot_tools.h"

#include <QSlider>

namespace ga::ui {
namespace {

enum class Paths { Model, Layers, Heads };

} // namespace

SeriesView::SeriesView()
    : m_paths(new Segmented("Paths", {"Whole model", "Layers", "Heads"})), m_chart(plotView("Series")),
      m_field(plotView("Field at the step")), m_step(new ElidedLabel("heading")),
      m_slider(new QSlider(Qt::Horizontal)), m_play(button("Play"))
{
    m_step->setAccessibleName("Shown step");
    m_slider->setAccessibleName("Step");
    m_slider->setPageStep(1);
    m_play->setFixedWidth(m_play->fontMetrics().horizontalAdvance("Pause") + 28);
    for (PlotView* plot : {m_chart, m_field})
        plot->setTitleShown(false);
    m_field->setSelecting(PlotView::Selecting::Many);
    QWidget* chart = card(column({row({m_paths, stretch, plotTools(m_chart)}), {m_chart, 1}}, 6));
    QWidget* field =
        card(column({row({{m_step, 1}, plotTools(m_field)}), {m_field, 1}, row({m_play, {m_slider, 1}})}, 6));
    setLayout(column({split("series", Qt::Horizontal, {chart, 6}, {field, 5})}));

    connect(m_paths, &Segmented::changed, this, &SeriesView::showPaths);
    connect(m_slider, &QSlider::valueChanged, this, &SeriesView::showStep);
    connect(m_chart, &PlotView::selectionChanged, this, [this](const QList<int>& points) {
        if (!points.empty())
            m_slider->setValue(points.back());
    });
    connect(m_field, &PlotView::selectionChanged, this, [this] {
        m_paths->setCurrent(static_cast<int>(Paths::Heads));
        showPaths();
    });
    connect(m_play, &QPushButton::clicked, this, [this] { setPlaying(!m_playing.isActive()); });
    connect(&m_playing, &QTimer::timeout, this, [this] {
        m_slider->setValue(m_slider->value() + 1);
        if (m_slider->value() == m_slider->maximum())
            setPlaying(false);
    });
}

void SeriesView::setResult(const ExperimentResult& result)
{
    setPlaying(false);
    m_result = result;
    const SeriesResult& series = this->result();
    const int last = static_cast<int>(series.points.size()) - 1;
    m_columns = std::ranges::max(series.heads, {}, &HeadId::head).head + 1;
    QList<int> cells;
    for (const auto [layer, head] : series.picked)
        cells << layer * m_columns + head;
    m_field->setSelection(cells);
    m_field->resetView();
    m_playing.setInterval(std::clamp(5000 / (last + 1), 80, 600));
    const QSignalBlocker once(m_slider);
    m_slider->setRange(0, last);
    m_slider->setValue(last);
    showPaths();
    showStep();
}

std::vector<std::size_t> SeriesView::picked() const
{
    std::vector<std::size_t> places;
    const std::vector<HeadId>& heads = result().heads;
    for (const int cell : m_field->selection()) {
        if (const auto found = std::ranges::find(heads, HeadId{cell / m_columns, cell % m_columns});
            found != heads.end())
            places.push_back(found - heads.begin());
    }
    return places;
}

SeriesResult SeriesView::shown() const
{
    SeriesResult series = result();
    series.picked.clear();
    for (const std::size_t place : picked())
        series.picked.push_back(series.heads[place]);
    return series;
}

void SeriesView::showPaths()
{
    const auto paths = static_cast<Paths>(m_paths->current());
    m_chart->setFigure(
        paths == Paths::Model ? seriesFigure(result())
        : paths == Paths::Layers
            ? layerPathsFigure(result())
            : headPathsFigure(result(), picked().empty() ? result().headsToFollow() : picked()));
    m_chart->resetView();
}

void SeriesView::showStep()
{
    const int point = m_slider->value();
    m_step->setText(capitalised(textOf(stepText(result(), result().points[point]))));
    m_field->setFigure(seriesFieldFigure(result(), point));
    m_chart->setSelection({point});
}

void SeriesView::setPlaying(bool playing)
{
    m_play->setText(playing ? "Pause" : "Play");
    if (playing && m_slider->value() == m_slider->maximum())
        m_slider->setValue(0);
    if (playing)
        m_playing.start();
    else
        m_playing.stop();
}

void SeriesView::hideEvent(QHideEvent*)
{
    setPlaying(false);
}

} // namespace ga::ui
