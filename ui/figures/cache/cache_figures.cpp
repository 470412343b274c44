#include "core/base/format.h"
#include "core/experiments/cache/report.h"
#include "core/io/csv.h"
#include "ui/figures/experiment_figures.h"
#include "ui/figures/phrases.h"
#include "ui/plots/xy/xy_plot.h"

namespace ga::ui {
namespace {

FigurePtr costAgainstBytes(const CacheResult& result)
{
    const auto full = static_cast<double>(result.rows[0].bytes);
    Panel panel{.y = {.title = "KL from f16, nats",
                      .log = true,
                      .include = {safeLimit.nats / 10, 2 * lossyLimit.nats}},
                .series = {{"safe", {Ink::Green, Marker::Circle}},
                           {"lossy", {Ink::Orange, Marker::Triangle}},
                           {"harmful", {Ink::Red, Marker::Square}}},
                .rules = {{Qt::Horizontal, safeLimit.nats},
                          {Qt::Horizontal, lossyLimit.nats},
                          {Qt::Vertical, full, "f16", Ink::Muted, Line::Dotted}}};
    std::string csv = csvLine({"cache", "bytes", "kl", "kl_low", "kl_high", "same_top", "recall", "verdict"});
    for (const CacheRow& row : result.rows) {
        const Verdict verdict = result.verdict(row);
        const std::string name =
            row.types.keys == row.types.values && !row.types.keys.empty() ? row.types.keys : row.types.name();
        csv += csvLine({row.types.name(), static_cast<double>(row.bytes), row.kl, row.klCi.low, row.klCi.high,
                        row.sameTop, row.recall, std::string(nameOf(verdict))});
        if (row.kl > 0)
            panel.series[static_cast<int>(verdict)].points.push_back(
                {.x = static_cast<double>(row.bytes),
                 .y = row.kl,
                 .low = row.klCi.low,
                 .high = row.klCi.high,
                 .tip = textOf(formatted("{}, {}\nKL {:.4f}, same first choice {}, recall {}", name,
                                         formatBytes(row.bytes), row.kl, percentText(row.sameTop),
                                         percentText(row.recall))),
                 .label = textOf(name)});
    }
    std::erase_if(panel.series, [](const Series& series) { return series.points.empty(); });
    for (Series& series : panel.series)
        series.labels = Series::Labels::Always;
    return xyFigure(
        {.info = {.name = "cache",
                  .title = textOf(subjectOf(result.provenance)),
                  .subtitle = QString("What each cache costs at %1 tokens").arg(result.length),
                  .caption =
                      QString(
                          "A pair of types is keys/values%1. Whiskers are 95% over sequences, and the dashed "
                          "lines the limits of safe and lossy. Lost recall can worsen a verdict. ")
                          .arg(result.rotation ? "" : ", rounded without rotation") +
                      textOf(captionOf(result.provenance)),
                  .aspect = 0.75,
                  .csv = [csv] { return csv; }},
         .x = {.title = "Size of the cache", .style = TickStyle::Bytes, .low = 0, .high = 1.1 * full},
         .panels = {panel}});
}

FigurePtr costByLayer(const CacheResult& result)
{
    Panel panel{.y = {.title = "KL for each layer, nats", .low = 0}};
    std::string csv = csvLine({"first_layer", "last_layer", "kl"});
    for (const auto& [first, last, kl] : result.sensitivity.layers) {
        const int layers = last - first + 1;
        panel.series.push_back(
            {.points = {{.x = (first + last) / 2.0,
                         .y = kl / layers,
                         .tip = textOf(formatted("Layers {} to {}\nKL {:.4f} together", first, last, kl))}},
             .barWidth = layers - 0.15});
        csv += csvLine({first, last, kl});
    }
    const std::vector<LayerBand>& bands = result.sensitivity.layers;
    return xyFigure(
        {.info = {.name = "cache-layers",
                  .title = textOf(subjectOf(result.provenance)),
                  .subtitle = bands.empty() ? "This model's heads allow no 4-bit cache"
                                            : "What a q4_0 cache costs, by layer",
                  .caption = "Only a bar's layers are rounded, on the start of the first sequence. " +
                             textOf(captionOf(result.provenance)),
                  .csv = [csv] { return csv; }},
         .x = {.title = "Layer",
               .style = TickStyle::Whole,
               .low = -0.6,
               .high = (bands.empty() ? 0 : bands.back().last) + 0.6},
         .panels = {panel}});
}

const ExperimentFigures<CacheResult> cacheFigures{
    {"cache", "A saved cache: each type's cost against its size", "Cost", costAgainstBytes},
    {"cache-layers", "A saved cache: the cost of rounding each layer", "Layers", costByLayer}};

} // namespace
} // namespace ga::ui
