#include "ui/figures/atlas/ranking_figures.h"

#include "core/atlas/published.h"
#include "core/atlas/summary.h"
#include "core/io/csv.h"
#include "ui/figures/phrases.h"
#include "ui/format.h"
#include "ui/plots/ranking.h"

#include <algorithm>
#include <map>

namespace ga::ui {
namespace {

Look lookOfModel(Source source, double gamma)
{
    if (source != Source::Published)
        return lookOf({.source = source});
    return {phaseOf(gamma) == Phase::A ? Ink::PhaseA : Ink::PhaseB, Marker::Circle};
}

QString tipOfModel(const ModelGammas& model)
{
    QString tip = QString("%1\nAtlas γ %2, %3, %4")
                      .arg(textOf(model.name), formatNumber(model.mean, 3),
                           textOf(nameOf(phaseOf(model.mean))), sourceText(model.source));
    if (model.keys.size() > 1)
        tip += "\nThe mean of " + counted(std::ssize(model.keys), "measurement");
    return tip;
}

} // namespace

FigurePtr rankingFigure(Measurements measurements, bool withMeasured)
{
    std::map<std::string_view, int> indexOf;
    for (int index = 0; index < std::ssize(measurements); ++index)
        indexOf[measurements[index].key] = index;

    const AtlasSummary summary = summarise(headlineOf(measurements));
    Ranking ranking{.x = {.title = "Atlas γ"}, .rules = {{Qt::Vertical, 1, "γ = 1"}}};
    if (summary.models > 1)
        ranking.rules.push_back({Qt::Vertical, summary.modelGamma.median,
                                 "median " + formatNumber(summary.modelGamma.median, 3), Ink::Text,
                                 Line::Solid});
    ranking.rules.push_back(baselineRule(Qt::Vertical));
    Panel phases;
    addPhases(phases, Qt::Vertical);
    ranking.zones = phases.zones;

    std::vector<Measurement> shown;
    std::string csv = csvLine({"model", "source", "gamma", "phase", "grade", "measurements"});
    const auto explain = [&](const LegendEntry& entry) {
        if (std::ranges::count(ranking.legend, entry.name, &LegendEntry::name) == 0)
            ranking.legend.push_back(entry);
    };
    for (const ModelGammas& model : rankingOf(measurements, withMeasured)) {
        Ranking::Row row{textOf(model.name), model.mean, lookOfModel(model.source, model.mean),
                         fillOf(model.grade)};
        for (const std::string& key : model.keys) {
            row.ids << indexOf.at(key);
            shown.push_back(measurements[row.ids.back()]);
        }
        row.tip = tipOfModel(model);
        row.strong = model.source == Source::Mine || row.look.ink == Ink::PhaseB;
        if (model.source != Source::Published)
            explain({sourceText(model.source), row.look});
        if (row.fill != Fill::Solid)
            explain(
                {row.fill == Fill::Half ? "coarse fit" : "poor fit", {Ink::Muted, Marker::Circle}, row.fill});
        csv += csvLine({model.name, std::string(nameOf(model.source)), model.mean,
                        std::string(nameOf(phaseOf(model.mean))), std::string(nameOf(model.grade)),
                        static_cast<int>(model.keys.size())});
        ranking.rows.push_back(std::move(row));
    }
    ranking.info =
        atlasInfo(shown, "ranking", "How far back models look",
                  "Each row is the mean of a model's measurements, with the grade of the worst. The uniform "
                  "baseline is the γ of evenly spread attention, as in an untrained model.");
    ranking.info.csv = [csv] { return csv; };
    return rankingFigure(std::move(ranking));
}

FigurePtr standingFigure(const Standing& standing, const QString& name)
{
    if (standing.others.empty())
        return nullptr;
    Ranking ranking{
        .info = {.name = "standing",
                 .title = name + " among other models",
                 .subtitle = textOf(standing.sentence),
                 .caption = "Measured with Gamma Atlas. " +
                            (standing.amongPublished ? textOf(atlasCredit) + u'.' : QString())},
        .x = {.title = standing.amongPublished ? "Atlas γ: lower looks farther" : "γ: lower looks farther"},
        .decimals = -1};
    for (const auto& [other, gamma] : standing.others)
        ranking.rows.push_back({.name = textOf(other),
                                .value = gamma,
                                .look = {Ink::Blue, Marker::Circle},
                                .tip = textOf(other) + '\n' + formatNumber(gamma, 3)});
    ranking.rows.push_back({.name = name,
                            .value = standing.gamma,
                            .look = lookOf({.source = Source::Mine}),
                            .tip = name,
                            .strong = true});
    std::ranges::stable_sort(ranking.rows, {}, &Ranking::Row::value);
    if (standing.ci.valid()) {
        ranking.zones = {{Qt::Vertical, standing.ci.low, standing.ci.high,
                          "its 95% interval: models within it are level", Ink::Mine}};
        ranking.x.include = {standing.ci.low, standing.ci.high};
    }
    std::string csv = csvLine({"model", "gamma"});
    for (const Ranking::Row& row : ranking.rows)
        csv += csvLine({row.name.toStdString(), row.value});
    ranking.info.csv = [csv] { return csv; };
    return rankingFigure(std::move(ranking));
}

} // namespace ga::ui
