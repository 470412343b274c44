#pragma once

#include "core/profile/profile.h"

/// A run in rounds: each takes some sequences through the whole model, and leaves a profile.
namespace ga {

struct RoundCosts {
    double perSequence = 0; ///< seconds, as is the next
    double perRound = 0;    ///< to read the weights once more
};

/// After how many sequences each round ends, when `done` of `total` are there already. A short run has one
/// round.
std::vector<int> roundEnds(int done, int total, RoundCosts costs);

/// The same for a run that may end once its interval is narrow. No timing goes into these, or its result
/// would depend on the machine.
std::vector<int> watchedRoundEnds(int done, int total);

/// How far γ's interval reaches to either side. Missing on too few sequences for it to be relied on.
double halfWidthOf(const Profile& profile);

/// Whether a run that was to go `until` that half-width got there.
std::string describeStop(const Profile& profile, double halfWidth, double until);

/// Such as "After 4 of 16 sequences, γ is 0.98 (0.95 to 1.01)."
std::string describeRound(const Profile& profile, int total);

} // namespace ga
