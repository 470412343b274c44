#include "core/atlas/summary.h"

#include "core/attention/protocol.h"
#include "core/decay/bootstrap.h"
#include "core/decay/prediction.h"

#include <algorithm>
#include <map>

namespace ga {
namespace {

using Group = std::vector<const Measurement*>;

constexpr std::size_t neighbours = 5;

double meanGamma(const Group& group, std::optional<Corpus> corpus)
{
    double sum = 0;
    int count = 0;
    for (const Measurement* measurement : group) {
        if (corpus.value_or(measurement->corpus) == measurement->corpus) {
            sum += measurement->gamma;
            ++count;
        }
    }
    return count > 0 ? sum / count : noValue;
}

/// In the order in which the models first appear.
std::vector<Group> groupsOf(std::span<const Measurement> measurements)
{
    std::vector<Group> groups;
    std::map<std::string_view, std::vector<std::size_t>> groupsOfId;
    for (const Measurement& measurement : measurements) {
        std::vector<std::size_t>& candidates = groupsOfId[measurement.model.id];
        const auto found = std::ranges::find_if(
            candidates, [&](std::size_t group) { return sameModel(*groups[group][0], measurement); });
        if (found != candidates.end()) {
            groups[*found].push_back(&measurement);
        } else {
            candidates.push_back(groups.size());
            groups.push_back({&measurement});
        }
    }
    return groups;
}

double uniformAtlasGamma()
{
    Curve curve;
    for (const int distance : anchorsFor(2 * atlasLength, 1, false).distances)
        curve.push_back({static_cast<double>(distance), 1});
    return anchoredDecay(curve, 1, {}).uniformGamma;
}

} // namespace

std::vector<ModelGammas> gammasByModel(std::span<const Measurement> measurements)
{
    std::vector<ModelGammas> models;
    for (const Group& group : groupsOf(measurements)) {
        ModelGammas model{.name = group[0]->name,
                          .model = group[0]->model,
                          .source = group[0]->source,
                          .grade = Grade::Good,
                          .mean = meanGamma(group, {}),
                          .text = meanGamma(group, Corpus::Text),
                          .random = meanGamma(group, Corpus::Random)};
        for (const Measurement* measurement : group) {
            model.keys.push_back(measurement->key);
            model.grade = std::min(model.grade, measurement->grade());
        }
        models.push_back(std::move(model));
    }
    return models;
}

AtlasSummary summarise(std::span<const Measurement> measurements)
{
    AtlasSummary summary;
    std::vector<double> gammas;
    std::vector<double> fits;
    for (const Measurement& measurement : measurements) {
        ++summary.measurements;
        ++(measurement.corpus == Corpus::Text ? summary.text : summary.random);
        summary.goodFits += measurement.grade() == Grade::Good;
        summary.intervals += measurement.ciFit.valid();
        summary.undecided += measurement.ciFit.spans(1);
        gammas.push_back(measurement.gamma);
        fits.push_back(measurement.r2);
    }
    std::vector<double> means;
    for (const ModelGammas& model : gammasByModel(measurements)) {
        ++summary.models;
        summary.modelsWithBoth += std::isfinite(model.delta());
        summary.modelsInPhaseA += phaseOf(model.mean) == Phase::A;
        means.push_back(model.mean);
    }
    summary.gamma = quartilesOf(std::move(gammas));
    summary.modelGamma = quartilesOf(std::move(means));
    summary.r2 = quartilesOf(std::move(fits));
    return summary;
}

PadeError padeError(std::span<const Measurement> measurements)
{
    const double guess = uniformAtlasGamma();
    std::vector<double> ofPade;
    std::vector<double> ofGuess;
    for (const Measurement& measurement : measurements) {
        const double gamma = measurement.gamma;
        if (measurement.corpus != Corpus::Text || gamma <= 0 || gamma >= 1 ||
            std::isnan(measurement.reportedTheta))
            continue;
        ofPade.push_back(std::abs(padeGamma(measurement.reportedTheta) - gamma) / gamma);
        ofGuess.push_back(std::abs(guess - gamma) / gamma);
    }
    return {static_cast<int>(ofPade.size()), quantile(ofPade, 0.5), quantile(ofGuess, 0.5), guess};
}

Placement placeAmong(double gamma, std::span<const Measurement> measurements)
{
    Placement placement{.count = static_cast<int>(measurements.size())};
    if (std::isnan(gamma) || measurements.empty())
        return placement;

    double below = 0;
    Group byGap;
    for (const Measurement& measurement : measurements) {
        below += measurement.gamma == gamma ? 0.5 : static_cast<double>(measurement.gamma < gamma);
        byGap.push_back(&measurement);
    }
    placement.percentile = 100 * below / placement.count;

    std::ranges::stable_sort(byGap, {}, [&](const Measurement* one) { return std::abs(one->gamma - gamma); });
    for (const Measurement* candidate : byGap) {
        const auto same = [&](const Measurement& chosen) { return sameModel(chosen, *candidate); };
        if (placement.nearest.size() < neighbours && std::ranges::none_of(placement.nearest, same))
            placement.nearest.push_back(*candidate);
    }
    return placement;
}

std::vector<Measurement> refittedOn(std::span<const Measurement> measurements, Range range)
{
    std::vector<Measurement> refitted;
    for (const Measurement& measurement : measurements) {
        const Curve& curve = measurement.curve;
        const Fit fit = fitPoints(curve, range);
        if (!fit.valid() || curve.front().distance > range.low || curve.back().distance < range.high)
            continue;
        Measurement& copy = refitted.emplace_back(measurement);
        if (measurement.range == fit.range)
            continue;
        copy.gamma = fit.gamma;
        copy.r2 = fit.r2;
        copy.deltaR2 = fit.deltaR2;
        copy.ciFit = pointInterval(fit);
        copy.ci = {};
        copy.range = fit.range;
    }
    return refitted;
}

} // namespace ga
