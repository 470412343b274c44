#include "core/atlas/summary.h"

#include "core/atlas/filter.h"
#include "core/attention/protocol.h"
#include "core/decay/bootstrap.h"
#include "core/decay/prediction.h"

#include <algorithm>
#include <map>
#include <set>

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
    std::vector<const ModelIdentity*> identities;
    for (const Measurement& measurement : measurements)
        identities.push_back(&measurement.model.identity);
    const std::vector<std::size_t> firsts = firstWithSameWeights(identities);

    std::vector<Group> groups;
    // By the weights where they are known, and otherwise by the id.
    std::map<std::pair<std::size_t, std::string_view>, std::vector<std::size_t>> groupsOfModel;
    for (std::size_t index = 0; index < measurements.size(); ++index) {
        const Measurement& measurement = measurements[index];
        std::vector<std::size_t>& candidates =
            measurement.model.identity.known() ? groupsOfModel[{firsts[index], {}}]
                                               : groupsOfModel[{measurements.size(), measurement.model.id}];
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

/// The greater is the better: every sink apart, then the wider range, then the longer sequences, then the
/// wider anchor.
auto protocolOf(const Measurement* measurement)
{
    const Range range = measurement->range.value_or(Range{});
    return std::tuple(!measurement->firstSinkOnly, range.high, -range.low, measurement->length,
                      measurement->anchorWidth);
}

template <typename Wanted>
Group those(const Group& group, const Wanted& wanted)
{
    Group kept;
    std::ranges::copy_if(group, std::back_inserter(kept), wanted);
    return kept;
}

Group ofBestProtocol(const Group& group)
{
    const auto best = std::ranges::max_element(group, {}, protocolOf);
    return those(group, [&](const Measurement* one) { return protocolOf(one) == protocolOf(*best); });
}

/// Those of the user's measurements of a model that may be averaged, and whether the two corpora are alike.
std::pair<Group, bool> comparable(const Group& group)
{
    const auto on = [&](Corpus corpus) {
        return those(group,
                     [&](const Measurement* one) { return one->corpus == corpus && one->caveat.empty(); });
    };
    const Group text = on(Corpus::Text);
    const Group random = on(Corpus::Random);
    const auto matching = [](const Group& these, const Group& others) {
        std::set<decltype(protocolOf(nullptr))> protocols;
        for (const Measurement* other : others)
            protocols.insert(protocolOf(other));
        return those(these, [&](const Measurement* one) { return protocols.contains(protocolOf(one)); });
    };
    const Group matchedText = matching(text, random);
    const bool alike = !matchedText.empty();
    Group chosen = ofBestProtocol(alike ? matchedText : text);
    std::ranges::copy(ofBestProtocol(alike ? matching(random, text) : random), std::back_inserter(chosen));
    return {chosen.empty() ? ofBestProtocol(group) : chosen, alike};
}

/// The published rows are of one protocol, but a curve may end early. Then the other is cut to its range.
void shareRange(ModelGammas& model, const Group& group)
{
    constexpr double slack = 1.05; // one curve ends at 1950
    const Group curves = those(group, [](const Measurement* one) { return one->range.has_value(); });
    if (curves.size() != 2 || curves[0]->corpus == curves[1]->corpus)
        return;
    const auto [shorter, longer] = std::minmax(
        curves[0], curves[1], [](auto* one, auto* other) { return one->range->high < other->range->high; });
    if (longer->range->high <= slack * shorter->range->high)
        return;
    model.range = shorter->range;
    (longer->corpus == Corpus::Text ? model.text : model.random) =
        fitPoints(longer->curve, *model.range).gamma;
}

} // namespace

double uniformAtlasGamma()
{
    Curve curve;
    for (const int distance : anchorsFor(2 * defaultPadeLength, 1, false).distances)
        curve.push_back({static_cast<double>(distance), 1});
    return anchoredDecay(curve, 1, {}).uniformGamma;
}

std::vector<ModelGammas> gammasByModel(std::span<const Measurement> measurements)
{
    std::vector<ModelGammas> models;
    for (const Group& all : groupsOf(measurements)) {
        const bool published = all[0]->source == Source::Published;
        const auto [group, alike] = published ? std::pair(all, true) : comparable(all);
        ModelGammas model{.name = group[0]->name,
                          .model = group[0]->model,
                          .source = group[0]->source,
                          .grade = Grade::Good,
                          .mean = meanGamma(group, {}),
                          .text = meanGamma(group, Corpus::Text),
                          .random = meanGamma(group, Corpus::Random),
                          .alike = alike,
                          .range = alike && !published ? group[0]->range : std::nullopt};
        if (published)
            shareRange(model, group);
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
        summary.text += measurement.corpus == Corpus::Text;
        summary.random += measurement.corpus == Corpus::Random;
        summary.tokenIds += measurement.corpus == Corpus::TokenIds;
        summary.goodFits += measurement.grade() == Grade::Good;
        summary.intervals += measurement.interval().ends.valid();
        summary.undecided += measurement.interval().ends.spans(1);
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

std::vector<Measurement> headlineOf(std::span<const Measurement> measurements)
{
    for (const Source source : {Source::Published, Source::Measured}) {
        if (std::vector<Measurement> found = filtered(measurements, {.source = source}); !found.empty())
            return found;
    }
    return {measurements.begin(), measurements.end()};
}

std::string headlineSentence(std::span<const Measurement> measurements)
{
    const std::vector<Measurement> headline = headlineOf(measurements);
    if (headline.empty())
        return "No measurement to show.";
    const AtlasSummary summary = summarise(headline);
    const Source source = headline[0].source;
    const std::string kind = source == Source::Mine ? "" : formatted("{} ", nameOf(source));
    const std::string_view corpus = summary.text == summary.measurements     ? " on text"
                                    : summary.random == summary.measurements ? " on random tokens"
                                                                             : "";
    const double median = summary.modelGamma.median;
    const double uniform = uniformAtlasGamma();
    const auto side = [&](double mark) { return median < mark ? "below" : "above"; };
    if (summary.models == 1)
        return formatted("{} is in {}{}, and {} the uniform baseline of {:.2f}.", headline[0].name,
                         nameOf(phaseOf(median)), corpus, side(uniform), uniform);
    return formatted("{} of {} {}models {} in Phase A{}. Their median, {:.3f}, lies {} γ = 1 and {} the "
                     "uniform baseline of {:.2f}.",
                     summary.modelsInPhaseA, summary.models, kind, summary.modelsInPhaseA == 1 ? "is" : "are",
                     corpus, median, side(1), side(uniform), uniform);
}

std::vector<ModelGammas> rankingOf(std::span<const Measurement> measurements, bool withMeasured)
{
    const std::vector<Measurement> headline = headlineOf(measurements);
    std::vector<ModelGammas> models = gammasByModel(measurements);
    std::erase_if(models, [&](const ModelGammas& model) {
        if (model.source != Source::Measured || headline[0].source == Source::Measured)
            return false;
        return !withMeasured || std::ranges::any_of(headline, [&](const Measurement& one) {
            return sameModelAnywhere(one.model, model.model);
        });
    });
    std::ranges::stable_sort(models, {}, &ModelGammas::mean);
    return models;
}

int countModels(std::span<const Measurement> measurements)
{
    // The user's may be thousands, and are set only against the few others.
    std::vector<const AtlasModel*> others;
    int count = 0;
    const std::vector<Group> groups = groupsOf(measurements);
    for (const Source source : {Source::Published, Source::Measured, Source::Mine}) {
        const std::vector<const AtlasModel*> earlier = others;
        for (const Group& group : groups) {
            if (group[0]->source != source)
                continue;
            const AtlasModel& model = group[0]->model;
            count += std::ranges::none_of(
                earlier, [&](const AtlasModel* one) { return sameModelAnywhere(*one, model); });
            others.push_back(&model);
        }
    }
    return count;
}

bool mixesTexts(std::span<const Measurement> measurements)
{
    const auto anyOnText = [&](bool published) {
        return std::ranges::any_of(measurements, [&](const Measurement& one) {
            return one.corpus == Corpus::Text && (one.source == Source::Published) == published;
        });
    };
    return anyOnText(true) && anyOnText(false);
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
