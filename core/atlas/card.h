#pragma once

#include "core/atlas/summary.h"

namespace ga {

struct Fact {
    std::string name;
    std::string value;
};

/// What is known of a model's architecture, worded for a two-column list.
std::vector<Fact> factsOf(const AtlasModel& model);

/// How far to trust a fit with this R².
std::string describeFit(double r2);

/// One sentence on a published model's place among them all, by its mean on this corpus, or on both.
std::string describeRank(const ModelGammas& model, std::optional<Corpus> corpus);

/// Everything to show about the model of one measurement.
struct ModelCard {
    std::vector<Fact> facts;
    std::vector<Measurement> measurements; ///< the model's own from the same source, text first
    ModelGammas gammas;                    ///< with Δγ
    std::vector<Measurement> elsewhere;    ///< the same model's, from the other sources
    std::vector<ModelGammas> bySource;     ///< published, measured and the user's, side by side
    /// Among the published models, on the same corpus: the percentile and the nearest neighbours. On text
    /// only they have one; a profile has its Standing instead.
    Placement placement;
    std::string unranked; ///< why it has no place, and what would give it one
    /// For a short range: the same among the published curves refitted on that range.
    std::optional<Placement> placementOnOwnRange;
    std::vector<std::string> doubts; ///< one sentence each

    std::string hubId; ///< what to download to measure it here; empty if unknown
};

/// `atlas` is every measurement, of all sources, unfiltered.
ModelCard cardOf(const Measurement& measurement, std::span<const Measurement> atlas);

} // namespace ga
