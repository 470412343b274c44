#pragma once

#include "core/atlas/summary.h"

namespace ga {

struct Fact {
    std::string name;
    std::string value;
};

/// What is known of a model's architecture, worded for a two-column list.
std::vector<Fact> factsOf(const AtlasModel& model);

/// Everything to show about the model of one measurement.
struct ModelCard {
    std::vector<Fact> facts;
    std::vector<Measurement> measurements; ///< the model's own from the same source, text first
    ModelGammas gammas;                    ///< with Δγ
    /// Among the other published models on the same corpus: the percentile and the nearest neighbours.
    Placement placement;
    /// For a short range: the same among the published curves refitted on that range.
    std::optional<Placement> placementOnOwnRange;
    std::vector<std::string> doubts; ///< one sentence each
    std::string hubId;               ///< what to download to measure it here; empty if unknown
};

/// `atlas` is every measurement, published and the user's, unfiltered.
ModelCard cardOf(const Measurement& measurement, std::span<const Measurement> atlas);

} // namespace ga
