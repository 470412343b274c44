#pragma once

#include "core/profile/pipeline.h"

/// Whether a model's γ stands a faster precision, from a short run in each.
namespace ga {

struct PrecisionTrial {
    Precision precision = Precision::Fp32; ///< the fastest that is safe
    double shift = 0;        ///< of γ in that precision; if none is safe, in the last that was tried
    double savedSeconds = 0; ///< on the whole request
    std::string sentence;
};

/// Half of what γ may move by in the whole run, as the trial is short.
constexpr double safeShift = 0.005;

/// About how long the trial takes, for a request that has this plan.
double trialSeconds(const ProfilePlan& plan);

PrecisionTrial tryPrecisions(const ProfileRequest& request, const Job& job = {});

} // namespace ga
