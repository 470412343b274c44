#pragma once

#include "core/decay/fit.h"
#include "core/profile/profile.h"

namespace ga {

/// Where a run stands among other models, like with like. A run on the built-in text is set against the
/// measured models by its γ. A causal model's on random tokens is set against the published ones by its atlas
/// γ.
struct Standing {
    struct Other {
        std::string name;
        double gamma = noValue;
    };

    std::string sentence; ///< the place, or why there is none
    bool amongPublished = false;
    /// On the sequences that all share. The published curves are refitted on its range too.
    double gamma = noValue;
    Interval ci;
    Range range;
    int sequences = 0;
    std::vector<Other> others; ///< the lowest γ first; empty if it is not ranked
};

/// An outline of the profile is enough.
Standing standingOf(const Profile& profile);

} // namespace ga
