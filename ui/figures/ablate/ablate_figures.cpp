#include "ui/figures/ablate/ablate_figures.h"

#include "core/experiments/ablate/report.h"
#include "ui/figures/experiment_figures.h"
#include "ui/figures/phrases.h"
#include "ui/format.h"
#include "ui/plots/xy/xy_plot.h"

namespace ga::ui {

FigurePtr ablationFigure(const AblationResult& result)
{
    Panel panel{.y = {.title = "Change in recall, points"},
                .rules = {{Qt::Horizontal, 0, {}, Ink::Muted, Line::Dotted},
                          {Qt::Vertical, 0, {}, Ink::Muted, Line::Dotted}}};
    for (const Scores* scores : {&result.control, &result.ablated}) {
        const bool named = scores == &result.ablated;
        const QString name = named ? "without " + textOf(headsText(result.heads, 3)) : "without random heads";
        const auto pointAt = [](double loss, double recall, const QString& subject) {
            return PlotPoint{.x = loss,
                             .y = 100 * recall,
                             .tip = QString("%1\nloss %2 nats, recall %3 points")
                                        .arg(subject, formatNumber(loss, 3), formatNumber(100 * recall, 1))};
        };
        Series mean{.name = name, .look = seriesLook(named ? 1 : 0)};
        Series each{.name = name + ", by sequence", .look = mean.look, .inLegend = false};
        each.look.weight = 0.7;
        each.look.opacity = 0.45;
        mean.look.weight = 1.4;
        for (std::size_t index = 0; index < result.drawn.size(); ++index)
            each.points.push_back(
                pointAt(scores->losses[index] - result.whole.losses[index],
                        scores->recalls[index] - result.whole.recalls[index],
                        QString("Sequence %1, without %2")
                            .arg(index + 1)
                            .arg(textOf(headsText(named ? result.heads : result.drawn[index])))));
        const Effect recall = result.recall(*scores);
        PlotPoint& point =
            mean.points.emplace_back(pointAt(result.loss(*scores).delta, recall.delta, "Mean " + name));
        point.low = 100 * recall.ci.low;
        point.high = 100 * recall.ci.high;
        panel.series.insert(panel.series.end(), {each, mean});
    }
    return xyFigure(
        {.info = {.name = "ablate",
                  .title = textOf(subjectOf(result.provenance)),
                  .subtitle = QString("What ablation by %1 does to loss and recall")
                                  .arg(result.method == "zero" ? "zero" : "the mean"),
                  .caption = "A small mark is a sequence, and a large one the mean, with the 95% interval of "
                             "recall. The random heads are as many, and are drawn anew for each sequence. " +
                             textOf(captionOf(result.provenance))},
         .x = {.title = "Change in next-token loss, nats"},
         .panels = {panel}});
}

namespace {

const ExperimentFigures<AblationResult> ablateFigures{
    {"ablate", "A saved ablation: the change in loss against that in recall", "Plot", ablationFigure}};

} // namespace
} // namespace ga::ui
