#pragma once

#include "core/attention/task.h"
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
    /// In place of the text: a whole sequence that the model reads, and the example in it that the map is cut
    /// to.
    std::vector<std::int32_t> sequence = {};
    Example example = {};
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
    int query = -1;                  ///< of the example, among `tokens`

    bool isSink(int key) const
    {
        return key == 0 || (encoder && key + 1 == std::ssize(tokens)) ||
               std::ranges::binary_search(sinks, key);
    }
};

/// Runs the model as far as the head's layer.
AttentionMap computeAttentionMap(const MapRequest& request, const Job& job = {});

/// Every head's map of one text, each at a glance.
struct MapThumbnails {
    static constexpr int mostTokens = 128;

    int layers = 0;
    int heads = 0;  ///< in the layer that has the most
    int tokens = 0; ///< of the text, as far as it was read
    int size = 0;
    /// By layer × heads + head: [size, size], the largest weight in each block but the sinks'. Empty for no
    /// head.
    std::vector<std::vector<float>> maps = {};
    std::vector<std::string> notes = {};
};

/// The request's head is not used.
MapThumbnails computeThumbnails(const MapRequest& request, const Job& job = {});

/// Every pair of these positions, in order of query.
std::vector<Tap> tapsAmong(std::span<const int> positions);

} // namespace ga
