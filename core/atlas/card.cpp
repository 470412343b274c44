#include "core/atlas/card.h"

#include "core/atlas/filter.h"
#include "core/atlas/published.h"
#include "core/base/format.h"
#include "core/decay/prediction.h"
#include "core/profile/wording.h"

#include <algorithm>

namespace ga {
namespace {

/// What an audit found that the rows themselves do not show.
std::string remarkOn(const AtlasModel& model)
{
    if (model.id.starts_with("allenai/OLMo-7B"))
        return "OLMo-7B-hf is a conversion of OLMo-7B, so the two should agree, yet their published γ's on "
               "text are far apart.";
    if (model.id == "deepseek-ai/deepseek-coder-6.7b-base")
        return "These architecture facts were not confirmed against the model's config.";
    return {};
}

std::string thetaDoubt(const Measurement& row)
{
    // One published θ is the config's, rounded.
    constexpr double rounding = 1e-3;
    const double theta = row.model.theta;
    if (std::isnan(theta) || std::abs(row.reportedTheta / theta - 1) < rounding)
        return {};
    if (std::isnan(row.reportedTheta))
        return formatted("No θ is given with the measurement. The config's, {:.10g}, is plotted.", theta);
    return formatted("θ is published as {:.10g}, but the config's, which is plotted, is {:.10g}.",
                     row.reportedTheta, theta);
}

std::vector<std::string> doubtsAbout(const Measurement& row)
{
    const std::string subject = formatted("The {} γ of {:.2f}", nameOf(row.corpus), row.gamma);
    std::vector<std::string> doubts{row.caveat, thetaDoubt(row)};
    if (row.grade() == Grade::Poor)
        doubts.push_back(formatted("{} is a poor fit (R² = {:.2f}).", subject, row.r2));
    if (row.deltaR2 < 0)
        doubts.push_back(subject + " comes from a curve that an exponential fits better.");
    if (row.shortRange())
        doubts.push_back(formatted("{} was fitted on distances {} to {}, not the atlas's {} to {}.", subject,
                                   row.range->low, row.range->high, atlasRange.low, atlasRange.high));
    if (row.curve.empty())
        doubts.push_back(subject + " has no curve to check it by.");
    return doubts;
}

std::vector<std::string> doubtsAbout(const std::vector<Measurement>& rows)
{
    std::vector<std::string> doubts;
    const auto add = [&](const std::string& doubt) {
        if (!doubt.empty() && std::ranges::find(doubts, doubt) == doubts.end())
            doubts.push_back(doubt);
    };
    const bool published = rows[0].source == Source::Published;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        if (published && i > 0 && rows[i - 1].corpus == rows[i].corpus)
            add(formatted("Two {} values are published, {:.4f} and {:.4f}. Both are kept.",
                          nameOf(rows[i].corpus), rows[i - 1].gamma, rows[i].gamma));
        std::ranges::for_each(doubtsAbout(rows[i]), add);
    }
    if (published)
        add(remarkOn(rows[0].model));
    return doubts;
}

/// `others` are the other published models', on the same corpus.
void rank(ModelCard& card, const Measurement& measurement, std::span<const Measurement> others)
{
    if (measurement.firstSinkOnly) {
        card.unranked = firstSinkSentence;
    } else if (!measurement.graded) {
        card.unranked = "The model does little better than guess at its text, so it is not ranked.";
    } else if (measurement.corpus == Corpus::TokenIds) {
        card.unranked = "Token ids may be text or not, so it is not ranked.";
    } else if (measurement.corpus == Corpus::Text && measurement.source != Source::Published) {
        card.unranked = "It is not ranked among the published models, which read another text. A run on "
                        "random tokens is.";
    } else {
        card.placement = placeAmong(measurement.gamma, others);
        if (measurement.shortRange() && !others.empty())
            card.placementOnOwnRange = placeAmong(measurement.gamma, refittedOn(others, *measurement.range));
    }
}

} // namespace

std::vector<Fact> factsOf(const AtlasModel& model)
{
    std::vector<Fact> facts;
    const auto add = [&](bool known, const char* name, const std::string& value) {
        if (known)
            facts.push_back({name, value});
    };
    add(!model.family.empty(), "Family", model.family);
    add(!model.revision.empty(), "Revision", model.revision);
    add(!model.identity.fingerprint.empty(), "Fingerprint", model.identity.fingerprint.substr(0, 12));
    add(model.parameters > 0, "Parameters",
        (model.parameters < 1e9 ? formatted("{:.3g} M", model.parameters / 1e6)
                                : formatted("{:.1f} B", model.parameters / 1e9)) +
            (model.moe ? ", mixture of experts" : ""));
    add(model.layers > 0, "Layers × heads", formatted("{} × {}", model.layers, model.heads));
    if (const auto kind = model.attention())
        add(true, "Attention",
            std::string(nameOf(*kind)) +
                (kind == AttentionKind::Gqa ? formatted(", {} key-value heads", model.kvHeads) : ""));
    add(model.headSize > 0, "Head size", std::to_string(model.headSize));
    if (model.position)
        add(true, "Positions",
            std::string(nameOf(*model.position)) +
                (model.rotaryFraction < 1 ? formatted(", {:.0f}% of a head", 100 * model.rotaryFraction)
                                          : ""));
    add(std::isfinite(model.theta), "θ", formatted("{:.0f}", model.theta));
    add(model.position.has_value(), "γ_Padé",
        std::isfinite(model.theta) ? formatted("{:.3f} at T = {}", padeGamma(model.theta), defaultPadeLength)
                                   : "not applicable");
    add(model.contextLimit > 0, "Context", formatted("{} tokens", model.contextLimit));
    add(model.slidingWindow > 0, "Sliding window", formatted("{} tokens", model.slidingWindow));
    return facts;
}

std::string describeFit(double r2)
{
    constexpr std::array<std::string_view, 4> advice{
        "", "no power law describes the curve, so do not rely on its γ",
        "the curve bends, so its γ is only a rough summary, and moves with the distances that are fitted",
        "a power law describes the curve, so its γ can be relied on"};
    const Grade grade = gradeOf(r2);
    return grade == Grade::None ? ""
                                : formatted("R² = {:.2f} is a {} fit: {}.", r2, nameOf(grade),
                                            advice[static_cast<int>(grade)]);
}

std::string describeRank(const ModelGammas& model, std::optional<Corpus> corpus)
{
    const std::vector<ModelGammas> all = gammasByModel(filtered(publishedMeasurements(), {.corpus = corpus}));
    const auto farther = std::ranges::count_if(all, [&](const ModelGammas& other) {
        return other.mean < model.mean && other.model.id != model.model.id;
    });
    return formatted("It ranks {} of {} published models, from the one that looks farthest.", farther + 1,
                     all.size());
}

ModelCard cardOf(const Measurement& measurement, std::span<const Measurement> atlas)
{
    ModelCard card{.facts = factsOf(measurement.model)};
    // A copy in a folder is known by the weights of a measured model, and that by its id among the published.
    const auto link = std::ranges::find_if(atlas, [&](const Measurement& one) {
        return one.source == Source::Measured && sameModelAnywhere(one.model, measurement.model);
    });
    std::vector<Measurement> others;
    for (const Measurement& candidate : atlas) {
        const bool same = sameModelAnywhere(candidate.model, measurement.model) ||
                          (link != atlas.end() && sameModelAnywhere(candidate.model, link->model));
        if (sameModel(candidate, measurement))
            card.measurements.push_back(candidate);
        else if (same && candidate.source != measurement.source)
            card.elsewhere.push_back(candidate);
        else if (!same && candidate.source == Source::Published && candidate.corpus == measurement.corpus)
            others.push_back(candidate);
    }
    if (card.measurements.empty())
        card.measurements.push_back(measurement);
    std::ranges::stable_sort(card.measurements, {}, &Measurement::corpus);

    card.gammas = gammasByModel(card.measurements)[0];
    rank(card, measurement, others);
    card.doubts = doubtsAbout(card.measurements);
    std::vector<Measurement> both = card.measurements;
    std::ranges::copy(card.elsewhere, std::back_inserter(both));
    for (const Source source : {Source::Published, Source::Measured, Source::Mine})
        std::ranges::copy(gammasByModel(filtered(both, {.source = source})),
                          std::back_inserter(card.bySource));
    if (measurement.source != Source::Published && measurement.corpus == Corpus::Text)
        card.doubts.emplace(card.doubts.begin() + (card.measurements[0].caveat.empty() ? 0 : 1), textsDiffer);

    if (const AtlasModel* published = findPublishedModel(measurement.model.id))
        card.hubId = huggingFaceId(*published);
    else if (shortName(measurement.model.id) != measurement.model.id)
        card.hubId = measurement.model.id;
    return card;
}

} // namespace ga
