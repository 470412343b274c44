#pragma once

#include "core/base/job.h"
#include "core/model/engine_options.h"
#include "core/profile/profile.h"

#include <algorithm>
#include <string>
#include <vector>

namespace ga {

struct MapRequest {
    ModelReference model;
    std::string text;
    int layer = 0;
    int head = 0;
    double thetaScale = 1;
    EngineOptions engine;
    /// The model of the profile that the map is to illustrate, and when that was made. Other weights are
    /// refused.
    std::optional<ModelIdentity> profiled;
    std::string profiledAt;
    Sinks sinks = Sinks::All;
};

/// For the model, the weights and the θ that were profiled. The text and the head are left to set.
MapRequest mapRequestFor(const Profile& profile);

/// One head's attention on one text.
struct AttentionMap {
    std::string modelName;
    int layer = 0;
    int head = 0;
    bool encoder = false;            ///< if so, the last token is a sink as well as the first
    std::vector<std::string> tokens; ///< readable pieces that join into the text
    std::vector<float> weights;      ///< [query, key]
    std::vector<std::string> notes;  ///< such as that the text was cut to limits::mapTokens
    std::vector<int> sinks = {};     ///< the further ones of this layer on this text, in order

    bool isSink(int key) const
    {
        return key == 0 || (encoder && key + 1 == std::ssize(tokens)) ||
               std::ranges::binary_search(sinks, key);
    }
};

/// Runs the model as far as the head's layer.
AttentionMap computeAttentionMap(const MapRequest& request, const Job& job = {});

} // namespace ga
