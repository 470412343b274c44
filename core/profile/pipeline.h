#pragma once

#include "core/base/job.h"
#include "core/hub/hub.h"
#include "core/model/engine_options.h"
#include "core/model/pass.h"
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

struct ProfileWithPredictions {
    Profile profile;
    Predictions predictions;
};

/// Which logits are wanted of a sequence.
using LogitChooser = std::function<std::vector<LogitRequest>(std::span<const std::int32_t> ids)>;
/// Its name in version 1.0.
using QuestionMaker = LogitChooser;

/// The same profile, with those logits from the same pass.
ProfileWithPredictions profileAndPredict(const ProfileRequest& request, const LogitChooser& logitsFor,
                                         const Job& job = {}, const LayerCallback& onLayer = {});

/// How a result names its model. The config and the fingerprint are left empty.
ModelIdentity identityOf(const ModelReference& reference, const ModelLocation& location);

} // namespace ga
