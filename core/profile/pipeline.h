#pragma once

#include "core/base/job.h"
#include "core/hub/hub.h"
#include "core/model/engine_options.h"
#include "core/profile/profile.h"

#include <functional>

namespace ga {

struct ProfileRequest {
    ModelReference model;
    InputRequest input;
    EngineOptions engine;
    double thetaScale = 1;
    int anchorWidth = Anchors::defaultWidth;
    std::optional<Range> fitRange;
    Sinks sinks = Sinks::All;
    bool curvesOnly = false; ///< no examples and no roles
    /// How many short sequences the roles come from. By default they are about a twentieth of the input.
    std::optional<int> roleSequences = {};
};

/// What can be told before a run from the config alone.
struct ProfilePlan {
    std::string name;
    ModelFacts model;
    InputShape shape;
    RunEstimate estimate;
};

/// Fetches the config if it has to, and no weights. Fails if the run would be refused.
ProfilePlan planProfile(const ProfileRequest& request, const Job& job = {});

/// Gets the profile so far, on the working thread, after each layer. Its `layers` has only the layers that
/// are done, and its `sequencePairs` is empty.
using LayerCallback = std::function<void(const Profile&)>;

/// Finds or downloads the model, makes the input, and measures every head.
Profile profileModel(const ProfileRequest& request, const Job& job = {}, const LayerCallback& onLayer = {});

} // namespace ga
