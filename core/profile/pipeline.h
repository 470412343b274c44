#pragma once

#include "core/base/job.h"
#include "core/hub/hub.h"
#include "core/model/engine_options.h"
#include "core/profile/profile.h"

#include <functional>
#include <memory>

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
    /// Above 0, the run stops once γ's interval reaches no farther than this to either side. The
    /// standard preset then has 16 sequences.
    double until = 0;
    /// A profile of the input's first sequences, which are then not run again. extensionOf() sets it.
    std::shared_ptr<const Profile> earlier = {};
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

/// Gets the profile so far, on the working thread, after each layer of the first round. Its `layers` has only
/// the layers that are done, and its `sequencePairs` is empty.
using LayerCallback = std::function<void(const Profile&)>;
/// Gets a whole profile of the sequences so far, likewise, after each round but the last.
using RoundCallback = std::function<void(const Profile&)>;

/// Finds or downloads the model, makes the input, and measures every head. With `onRound`, a long run goes in
/// rounds.
Profile profileModel(const ProfileRequest& request, const Job& job = {}, const LayerCallback& onLayer = {},
                     const RoundCallback& onRound = {});

} // namespace ga
