#pragma once

#include "core/profile/pipeline.h"

/// Whether a model's γ stands a faster precision, from a short run in each.
namespace ga {

struct PrecisionTrial {
    Precision precision = Precision::Fp32; ///< the fastest that is safe
    std::string sentence;
};

/// About how long the trial takes, for a request that has this plan.
double trialSeconds(const ProfilePlan& plan);

PrecisionTrial tryPrecisions(const ProfileRequest& request, const Job& job = {});

} // namespace ga
