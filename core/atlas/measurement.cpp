#include "core/atlas/measurement.h"

#include "core/atlas/published.h"
#include "core/base/format.h"
#include "core/corpus/repeats.h"
#include "core/profile/analysis.h"
#include "core/profile/curves.h"

#include <algorithm>

namespace ga {
namespace {

constexpr std::string_view sourceNames[] = {"published", "mine", "measured"};

bool sameTheta(const AtlasModel& one, const AtlasModel& other)
{
    return one.theta == other.theta || (std::isnan(one.theta) && std::isnan(other.theta));
}

/// A folder's name says nothing of the weights in it, and a revision may be another model.
const AtlasModel* publishedAs(const AtlasModel& model)
{
    const bool fromFolder = model.identity.known() && model.identity.commit.empty();
    const AtlasModel* published =
        fromFolder || !model.revision.empty() ? nullptr : findPublishedModel(model.id);
    return published && (std::isnan(model.theta) || sameTheta(model, *published)) ? published : nullptr;
}

AtlasModel modelOf(const Profile& profile)
{
    const ModelFacts& facts = profile.model;
    const bool rotary = facts.position == PositionScheme::Rotary;
    const AtlasModel* published = findPublishedModel(profile.identity.name);
    return {.id = profile.identity.name,
            .type = facts.type,
            .family = published ? published->family : facts.type,
            .parameters = facts.parameters > 0 ? static_cast<double>(facts.parameters) : noValue,
            .layers = facts.layers,
            .heads = facts.heads,
            .kvHeads = facts.kvHeads,
            .headSize = facts.headSize,
            .moe = facts.experts > 0,
            .position =
                facts.position == PositionScheme::Unknown ? std::nullopt : std::optional(facts.position),
            .theta = rotary ? facts.theta.value_or(noValue) : noValue,
            .rotaryFraction = rotary ? facts.rotaryFraction : noValue,
            .contextLimit = facts.contextLimit,
            .slidingWindow = widestWindow(facts),
            .revision = profile.identity.revision == "main" ? "" : profile.identity.revision,
            .identity = withoutConfig(profile.identity)};
}

Corpus corpusOf(InputKind kind)
{
    if (kind == InputKind::TokenIds)
        return Corpus::TokenIds;
    return kind == InputKind::Random ? Corpus::Random : Corpus::Text;
}

std::string labelOf(const Profile& profile, const AtlasModel& model)
{
    if (!profile.label.empty())
        return profile.label;
    return shortName(model.id) + (model.revision.empty() ? "" : '@' + model.revision) +
           (profile.run.thetaScale == 1 ? "" : formatted(" (θ × {:.4g})", profile.run.thetaScale));
}

} // namespace

std::string_view nameOf(Corpus corpus)
{
    constexpr std::string_view names[] = {"text", "random", "token-ids"};
    return names[static_cast<int>(corpus)];
}

std::string_view nameOf(Source source)
{
    return sourceNames[static_cast<int>(source)];
}

std::optional<Source> sourceNamed(std::string_view name)
{
    const auto* found = std::ranges::find(sourceNames, name);
    return found == std::end(sourceNames) ? std::nullopt
                                          : std::optional(static_cast<Source>(found - sourceNames));
}

std::string_view nameOf(AttentionKind kind)
{
    constexpr std::string_view names[] = {"MHA", "GQA", "MQA"};
    return names[static_cast<int>(kind)];
}

std::string_view nameOf(PositionScheme position)
{
    constexpr std::string_view names[] = {"rotary", "ALiBi", "learned", "relative", "none", "unknown"};
    return names[static_cast<int>(position)];
}

std::optional<AttentionKind> AtlasModel::attention() const
{
    if (kvHeads == 0)
        return {};
    if (kvHeads == heads)
        return AttentionKind::Mha;
    return kvHeads == 1 ? AttentionKind::Mqa : AttentionKind::Gqa;
}

Phase Measurement::phase() const
{
    return phaseOf(gamma, interval().ends);
}

bool sameModel(const Measurement& one, const Measurement& other)
{
    const AtlasModel& first = one.model;
    const AtlasModel& second = other.model;
    const bool same = first.identity.known() || second.identity.known()
                          ? sameWeights(first.identity, second.identity)
                          : first.id == second.id && first.revision == second.revision;
    return same && one.source == other.source && sameTheta(first, second);
}

bool sameModelAnywhere(const AtlasModel& one, const AtlasModel& other)
{
    if (one.identity.known() && other.identity.known())
        return sameWeights(one.identity, other.identity) && sameTheta(one, other);
    const AtlasModel* published = publishedAs(one);
    return published && published == publishedAs(other);
}

std::string_view intervalsOf(std::span<const Measurement> measurements)
{
    const auto overSequences = [](const Measurement& one) { return one.ci.valid(); };
    if (std::ranges::none_of(measurements, overSequences))
        return "over the fitted points";
    return std::ranges::all_of(measurements, overSequences)
               ? "over sequences"
               : "over sequences for profiles of two or more, and otherwise over the fitted points";
}

std::optional<Decay> decayOf(const Measurement& measurement)
{
    if (measurement.curve.empty())
        return {};
    Decay decay = anchoredDecay(measurement.curve, measurement.anchorWidth, measurement.windows,
                                measurement.range.value_or(atlasRange));
    decay.graded = measurement.graded;
    decay.ci = measurement.ci;
    decay.ciFit = measurement.ciFit;
    return decay;
}

std::optional<Measurement> measurementOf(const Profile& profile, const std::filesystem::path& file)
{
    const std::optional<Decay> decay = modelAnchoredDecay(profile);
    if (!decay || !decay->fit.valid())
        return {};
    const AtlasModel model = modelOf(profile);
    return Measurement{.key = file.string(),
                       .name = labelOf(profile, model),
                       .model = model,
                       .corpus = corpusOf(profile.input.kind),
                       .source = Source::Mine,
                       .gamma = decay->fit.gamma,
                       .r2 = decay->fit.r2,
                       .deltaR2 = decay->fit.deltaR2,
                       .ciFit = decay->ciFit,
                       .ci = decay->ci,
                       .reportedTheta = model.theta,
                       .range = decay->fit.range,
                       .curve = decay->curve,
                       .anchorWidth = profile.run.anchorWidth,
                       .windows = baselineWindows(measuredLayers(profile)),
                       .file = file,
                       .length = profile.input.length,
                       .caveat = remarkOnRepeats(profile.input),
                       .protocol = profile.run.protocol,
                       .firstSinkOnly = profile.firstSinkOnly(),
                       .graded = decay->graded};
}

} // namespace ga
