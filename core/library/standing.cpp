#include "core/library/standing.h"

#include "core/atlas/filter.h"
#include "core/atlas/published.h"
#include "core/atlas/summary.h"
#include "core/base/format.h"
#include "core/corpus/built_in.h"
#include "core/library/measured.h"
#include "core/profile/analysis.h"
#include "core/profile/curves.h"
#include "core/profile/loss_check.h"
#include "core/profile/profile_file.h"
#include "core/profile/wording.h"

#include <algorithm>

namespace ga {
namespace {

/// Empty if it can be ranked.
std::string obstacleOf(const Profile& profile)
{
    const Input& input = profile.input;
    if (profile.firstSinkOnly())
        return std::string(firstSinkSentence);
    if (isGuessing(profile))
        return "A model that guesses is not ranked.";
    if (input.kind == InputKind::Random)
        return {};
    if (input.kind != InputKind::Text || input.description != builtInDescription)
        return "It is not ranked, as no other model here read this input. A run on the built-in text is.";
    if (input.length > plannedShape({.preset = Preset::Atlas}, {}).length)
        return "It is not ranked, as its sequences are longer than the measured models'.";
    return {};
}

Standing amongMeasured(const Profile& profile)
{
    Standing standing{.range = defaultFitRange(profile),
                      .sequences = std::min(profile.input.sequences, builtInDocumentCount)};
    const Decay own = modelPairsFit(profile, standing.range, standing.sequences);
    standing.gamma = own.fit.gamma;
    standing.ci = own.ci;
    for (const LibraryEntry& entry : measuredEntries()) {
        const bool encoder = entry.measurements.empty();
        if (!entry.file.native().ends_with(nameOf(profile.input.kind)) || encoder != profile.model.encoder ||
            (sameWeights(entry.identity, profile.identity) && profile.run.thetaScale == 1))
            continue;
        // Each is fitted to half of its own length. On one range for all, a shorter run's γ would be 0.1 too
        // low.
        const Profile peer = loadProfileOutline(entry.file);
        standing.others.push_back({shortName(entry.model),
                                   modelPairsFit(peer, defaultFitRange(peer), standing.sequences).fit.gamma});
    }
    return standing;
}

Standing amongPublished(const Profile& profile)
{
    const std::optional<Measurement> own = measurementOf(profile, {});
    if (!own)
        return {};
    Standing standing{.amongPublished = true,
                      .gamma = own->gamma,
                      .ci = own->ci,
                      .range = *own->range,
                      .sequences = profile.input.sequences};
    std::vector<Measurement> rows = filtered(publishedMeasurements(), {.corpus = Corpus::Random});
    std::erase_if(rows, [&](const Measurement& row) { return sameModelAnywhere(row.model, own->model); });
    for (const ModelGammas& model :
         gammasByModel(own->shortRange() ? refittedOn(rows, standing.range) : rows))
        standing.others.push_back({model.name, model.random});
    return standing;
}

std::string sentenceOf(const Standing& standing, const Profile& profile)
{
    const Interval own = standing.ci.valid() ? standing.ci : Interval{standing.gamma, standing.gamma};
    const auto count = [&](const auto& holds) {
        return std::ranges::count_if(standing.others, holds, &Standing::Other::gamma);
    };
    const auto below = count([&](double gamma) { return gamma < own.low; });
    const auto above = count([&](double gamma) { return gamma > own.high; });
    const std::string basis = profile.input.kind == InputKind::Random ? "random tokens"
                              : standing.sequences == 1
                                  ? "the same document"
                                  : formatted("the same {} documents", standing.sequences);
    return formatted("Of {} {}, {} look{} farther, {} stay{} nearer and {} {} within its interval, by {} on "
                     "{}{}.",
                     standing.others.size(),
                     standing.amongPublished ? "published models"
                     : profile.model.encoder ? "measured encoders"
                                             : "measured models",
                     below, below == 1 ? "s" : "", above, above == 1 ? "s" : "",
                     std::ssize(standing.others) - below - above,
                     std::ssize(standing.others) - below - above == 1 ? "is" : "are",
                     standing.amongPublished ? "the atlas γ" : "γ", basis,
                     standing.amongPublished
                         ? formatted(" and distances {} to {}", standing.range.low, standing.range.high)
                         : "");
}

} // namespace

Standing standingOf(const Profile& profile)
{
    if (std::string obstacle = obstacleOf(profile); !obstacle.empty())
        return {std::move(obstacle)};
    const bool published = profile.input.kind == InputKind::Random && !profile.model.encoder;
    Standing standing = published ? amongPublished(profile) : amongMeasured(profile);
    std::erase_if(standing.others, [](const Standing::Other& other) { return !std::isfinite(other.gamma); });
    if (!std::isfinite(standing.gamma) || standing.others.empty())
        return {"It is not ranked, as it reaches too few distances."};
    std::ranges::sort(standing.others, {}, &Standing::Other::gamma);
    standing.sentence = sentenceOf(standing, profile);
    return standing;
}

} // namespace ga
