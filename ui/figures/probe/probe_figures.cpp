#include "ui/figures/probe/probe_figures.h"

#include "core/experiments/probe/report.h"
#include "core/io/csv.h"
#include "ui/figures/experiment_figures.h"
#include "ui/figures/field/field_figures.h"
#include "ui/figures/phrases.h"
#include "ui/format.h"
#include "ui/plots/heatmap/heatmap.h"

namespace ga::ui {
namespace {

std::string probeCsv(const ProbeResult& result)
{
    std::string csv = csvLine({"layer", "head", "distance", "attention", "control", "reach"});
    for (const ProbedHead& head : result.heads) {
        for (std::size_t index = 0; index < result.distances.size(); ++index)
            csv += csvLine({head.layer, head.head, result.distances[index], head.attention[index],
                            head.control[index], result.reach(head)});
    }
    return csv;
}

} // namespace

FigurePtr probeFigure(const ProbeResult& result)
{
    const auto kept = std::make_shared<const ProbeResult>(result);
    const auto tip = [kept](int layer, int column, float /*value*/) {
        if (!kept->strongest(layer, column))
            return QString("Layer %1\nno attention").arg(layer);
        const ProbedHead& head = *kept->strongest(layer, column);
        return QString("Layer %1, distance %2\nhead %3 gives %4, and its control %5")
            .arg(layer)
            .arg(kept->distances[column])
            .arg(head.head)
            .arg(formatNumber(head.attention[column], 3), formatNumber(head.control[column], 3));
    };
    Heatmap map{.info = {.name = "probe",
                         .title = textOf(subjectOf(result.provenance)),
                         .subtitle = "Attention to a planted token, by each layer's strongest head",
                         .caption = "A pair A B is planted among random tokens, and A is repeated. A cell is "
                                    "the mean weight from that repeat to B, less the weight between two "
                                    "unrelated tokens as far apart. " +
                                    textOf(captionOf(result.provenance)),
                         .aspect = result.layers > 16 ? 1.05 : 0.75,
                         .csv = [kept] { return probeCsv(*kept); }},
                .rows = result.layers,
                .columns = static_cast<int>(result.distances.size()),
                .rowTitle = "Layer",
                .columnTitle = "Distance, tokens",
                .colors = {.title = "Attention above the control", .low = 0, .high = 1},
                .tip = tip};
    for (const int distance : result.distances)
        map.columnLabels << QString::number(distance);
    for (int layer = 0; layer < map.rows; ++layer) {
        for (int column = 0; column < map.columns; ++column) {
            const ProbedHead* head = result.strongest(layer, column);
            map.values.push_back(static_cast<float>(head ? std::max(0.0, head->lift(column)) : noValue));
        }
    }
    return heatmapFigure(std::move(map));
}

FigurePtr probeReachFigure(const ProbeResult& result)
{
    return fieldFigure(reachField(result), textOf(subjectOf(result.provenance)),
                       textOf(captionOf(result.provenance)));
}

namespace {

const ExperimentFigures<ProbeResult> probeFigures{
    {"probe", "A saved probe: attention by layer and distance", "Map", probeFigure},
    {"probe-reach", "A saved probe: every head's reach", "Each head's reach", probeReachFigure}};

} // namespace
} // namespace ga::ui
