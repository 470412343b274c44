#include "ui/figures/series/series_figures.h"

#include "core/experiments/series/report.h"
#include "core/io/csv.h"
#include "ui/figures/experiment_figures.h"
#include "ui/figures/field/field_figures.h"
#include "ui/figures/words.h"
#include "ui/format.h"
#include "ui/plots/chart/chart_figure.h"

namespace ga::ui {
namespace {

constexpr std::size_t mostNamed = 6;

/// `zero` is where step 0 is drawn.
std::string pathsCsv(const std::vector<Panel>& panels, double zero)
{
    std::string csv = csvLine({"quantity", "series", "step", "value"});
    for (const Panel& panel : panels) {
        for (const Series& series : panel.series) {
            for (const PlotPoint& point : series.points)
                csv += csvLine({panel.y.title.toStdString(), series.name.toStdString(),
                                std::to_string(point.x == zero ? 0 : std::llround(point.x)), point.y});
        }
    }
    return csv;
}

/// Steps along x. On a log axis, step 0 stands a little left of the first after it.
class StepPlot {
public:
    StepPlot(const SeriesResult& result, const QString& name, const QString& subtitle)
        : m_result(result), m_log(suitsLogAxis(result))
    {
        plot.info = {.name = name,
                     .title = textOf(result.name),
                     .subtitle = subtitle,
                     .caption = textOf(methodOf(result))};
        plot.x = {.title = result.stepsKnown ? "Step" : "Checkpoint",
                  .log = m_log,
                  .style =
                      m_log || result.points.back().step >= 100'000 ? TickStyle::Short : TickStyle::Whole};
        if (!m_log || result.points[0].step > 0)
            return;
        plot.x.ticks.push_back({placeOf(0), "0"});
        for (Tick& tick :
             ticksFor(plot.x, {placeOf(result.points[1].step), placeOf(result.points.back().step), true}, 6))
            plot.x.ticks.push_back(std::move(tick));
    }

    /// `pointAt` gives all but a point's x and id.
    template <typename PointAt>
    Series path(const QString& name, Look look, const PointAt& pointAt) const
    {
        look.weight *= m_result.points.size() > 40 ? 0.6 : 0.85;
        Series series{name, look};
        for (const SeriesPoint& step : m_result.points) {
            PlotPoint point = pointAt(step);
            point.x = placeOf(step.step);
            point.id = static_cast<int>(series.points.size());
            point.tip = QString("%1\n%2: %3%4")
                            .arg(capitalised(textOf(stepText(m_result, step))), name,
                                 formatNumber(point.y, 3), point.tip);
            series.points.push_back(std::move(point));
        }
        return series;
    }

    void addLoss()
    {
        Panel panel{.y = {.title = "Loss"}, .height = 0.45};
        const auto add = [&](const QString& name, const Look& look, const std::vector<LoggedLoss>& losses) {
            Series series{.name = name, .look = look};
            for (const auto [step, loss] : losses) {
                if (!m_log || step >= m_result.points[m_result.points[0].step > 0 ? 0 : 1].step)
                    series.points.push_back({placeOf(step), loss});
            }
            series.look.marker = series.points.size() == 1 ? Marker::Circle : Marker::None;
            if (!series.points.empty())
                panel.series.push_back(std::move(series));
        };
        add("training loss", {Ink::Muted, Marker::None, Line::Solid, 0.7}, m_result.log.training);
        add("evaluation loss", {Ink::Text, Marker::None, Line::Dashed, 0.7}, m_result.log.evaluation);
        if (!panel.series.empty())
            plot.panels.push_back(std::move(panel));
    }

    Series inductionPath(std::size_t head, const Look& look) const
    {
        return path("head " + nameOf(head), look, [head](const SeriesPoint& step) {
            return PlotPoint{.y = step.heads[head].induction, .tip = " (induction score)"};
        });
    }

    void addInduction(std::vector<Series> paths)
    {
        plot.panels.push_back({.y = {.title = "Induction", .include = {0, 1}},
                               .series = std::move(paths),
                               .rules = {{Qt::Horizontal, roleThreshold, {}, Ink::Muted, Line::Dotted}},
                               .height = 0.55});
    }

    QString nameOf(std::size_t head) const
    {
        return headText(m_result.heads[head].layer, m_result.heads[head].head);
    }

    FigurePtr finished()
    {
        plot.info.aspect = 0.45 + 0.17 * static_cast<double>(plot.panels.size());
        if (!plot.info.csv)
            plot.info.csv = [panels = plot.panels, zero = placeOf(0)] { return pathsCsv(panels, zero); };
        return chartFigure(std::move(plot));
    }

    XyPlot plot;

private:
    double placeOf(std::int64_t step) const
    {
        return m_log && step == 0 ? static_cast<double>(m_result.points[1].step) / 4
                                  : static_cast<double>(step);
    }

    const SeriesResult& m_result;
    bool m_log;
};

/// Its band is that of the change from the first step, where that is known.
PlotPoint gammaPoint(const SeriesResult& result, const SeriesPoint& step, CurveKind kind)
{
    const Decay decay = kind == CurveKind::Pairs ? step.pairs : step.anchored.value_or(Decay());
    const Shift change = result.changeAt(step, kind);
    const Interval band =
        change.ci.valid() ? Interval{change.a + change.ci.low, change.a + change.ci.high} : decay.ci;
    return {.y = decay.fit.gamma,
            .low = band.low,
            .high = band.high,
            .tip = QString(" (%1)\n%2").arg(intervalText(band), gradeText(decay.fit.r2)),
            .fill = fillOf(decay.fit.grade())};
}

/// The earliest induction heads, or else the head that comes nearest to being one.
std::vector<std::size_t> inductionHeads(const SeriesResult& result)
{
    constexpr std::size_t most = 4;
    std::vector<std::size_t> heads;
    for (const Onset& onset : result.onsets())
        heads.push_back(onset.head);
    const std::vector<HeadAtStep>& last = result.points.back().heads;
    if (heads.empty())
        heads.push_back(std::ranges::max_element(last, {}, &HeadAtStep::induction) - last.begin());
    heads.resize(std::min(heads.size(), most));
    return heads;
}

} // namespace

FigurePtr seriesFigure(const SeriesResult& result)
{
    StepPlot steps(result, "series", "γ through training");
    Panel gammas{.y = {.title = "γ"}};
    gammas.series.push_back(steps.path("γ", seriesLook(0, Line::Solid), [&](const SeriesPoint& step) {
        return gammaPoint(result, step, CurveKind::Pairs);
    }));
    if (result.points[0].anchored)
        gammas.series.push_back(
            steps.path("atlas γ", seriesLook(1, Line::Solid), [&](const SeriesPoint& step) {
                return gammaPoint(result, step, CurveKind::Anchored);
            }));
    for (Series& series : gammas.series)
        series.band = true;
    steps.plot.panels.push_back(std::move(gammas));
    if (result.hasInduction()) {
        std::vector<Series> paths;
        for (const std::size_t head : inductionHeads(result))
            paths.push_back(steps.inductionPath(
                head, {seriesInk(2 + static_cast<int>(paths.size())), Marker::Diamond, Line::Solid}));
        steps.addInduction(std::move(paths));
    }
    steps.addLoss();
    FigureInfo& info = steps.plot.info;
    info.caption.prepend("Pale and hollow marks are coarse and poor fits. ");
    for (const auto& [member, format] : {std::pair(&FigureInfo::csv, TableFormat::Csv),
                                         {&FigureInfo::latex, TableFormat::Latex},
                                         {&FigureInfo::markdown, TableFormat::Markdown}})
        info.*member = [text = seriesTable(result, format)] { return text; };
    return steps.finished();
}

FigurePtr layerPathsFigure(const SeriesResult& result)
{
    StepPlot steps(result, "series-layers", "The median γ of each layer's heads, poor fits included");
    Panel panel{.y = {.title = "γ"}};
    for (int layer = 0; layer < result.layers; ++layer) {
        const auto heads = std::ranges::equal_range(result.heads, layer, {}, &HeadId::layer);
        if (heads.empty())
            continue;
        const Look look{.marker = Marker::Circle,
                        .line = Line::Solid,
                        .weight = 0.8,
                        .shade = layer / std::max(result.layers - 1.0, 1.0)};
        panel.series.push_back(steps.path(QString("layer %1").arg(layer), look, [&](const SeriesPoint& step) {
            std::vector<double> gammas;
            for (const HeadId& head : heads)
                gammas.push_back(step.heads[&head - result.heads.data()].gamma);
            return PlotPoint{.y = quantile(std::move(gammas), 0.5)};
        }));
    }
    const std::size_t count = panel.series.size();
    for (Series& series : panel.series)
        series.inLegend = false;
    for (std::size_t named = 0; named < mostNamed; ++named)
        panel.series[named * (count - 1) / (mostNamed - 1)].inLegend = true;
    steps.plot.panels.push_back(std::move(panel));
    steps.addLoss();
    return steps.finished();
}

FigurePtr headPathsFigure(const SeriesResult& result, const std::vector<std::size_t>& heads)
{
    StepPlot steps(result, "series-heads", "The γ of single heads");
    Panel panel{.y = {.title = "γ"}};
    std::vector<Series> scores;
    for (const std::size_t head : heads) {
        const int index = static_cast<int>(scores.size());
        const Look look{seriesInk(index), seriesLook(index % 4).marker, Line::Solid};
        panel.series.push_back(
            steps.path("head " + steps.nameOf(head), look, [head](const SeriesPoint& step) {
                const HeadAtStep& own = step.heads[head];
                return PlotPoint{
                    .y = own.gamma, .tip = '\n' + gradeText(own.r2), .fill = fillOf(gradeOf(own.r2))};
            }));
        scores.push_back(steps.inductionPath(head, look));
    }
    steps.plot.panels.push_back(std::move(panel));
    if (result.hasInduction())
        steps.addInduction(std::move(scores));
    steps.addLoss();
    steps.plot.info.caption.prepend("Pale and hollow marks are coarse and poor fits. ");
    return steps.finished();
}

FigurePtr seriesFieldFigure(const SeriesResult& result, std::size_t point)
{
    return fieldFigure(seriesField(result, point),
                       textOf(result.name + ", " + stepText(result, result.points[point])),
                       textOf(methodOf(result)));
}

namespace {

const ExperimentFigures<SeriesResult> seriesFigures{
    {"series", "A saved series: γ, induction heads and loss over steps", "Model", seriesFigure},
    {"series-layers", "A saved series: each layer's path", "Layers", layerPathsFigure},
    {"series-heads", "A saved series: the paths of its picked heads", "Heads",
     [](const SeriesResult& result) { return headPathsFigure(result, result.headsToFollow()); }}};

} // namespace
} // namespace ga::ui
