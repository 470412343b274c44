#pragma once

#include "core/base/job.h"
#include "core/hub/hub.h"
#include "core/model/engine_options.h"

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
};

/// One head's attention on one text.
struct AttentionMap {
    std::string modelName;
    int layer = 0;
    int head = 0;
    bool encoder = false;            ///< if so, the last token is a sink as well as the first
    std::vector<std::string> tokens; ///< readable pieces that join into the text
    std::vector<float> weights;      ///< [query, key]
    std::vector<std::string> notes;  ///< such as that the text was cut to limits::mapTokens
};

/// Runs the model as far as the head's layer.
AttentionMap computeAttentionMap(const MapRequest& request, const Job& job = {});

} // namespace ga
