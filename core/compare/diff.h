#pragma once

#include "core/compare/estimates.h"

namespace ga {

/// B − A in each of comparedMeasures.
struct Shifts {
    std::array<Shift, comparedMeasures.size()> all;

    /// `measure` is one of comparedMeasures.
    const Shift& operator[](Measure measure) const;
};

struct HeadDiff {
    int layer = 0;
    int head = 0;
    Shifts shifts;
    bool doubtful = false; ///< one of its two pairs fits is poor, or rests on a thin tail
    Curve a;               ///< the fitted points of the pairs curve
    Curve b;
    double moved = noValue;   ///< the share of its attention that went elsewhere, if both models were run
    double control = noValue; ///< the most that it moved under random changes of the same size

    /// Less is rounding.
    static constexpr double leastMoved = 1e-4;
    /// It moved by 1% and more, and twice as far as in the control.
    bool standsOut() const { return moved >= 0.01 && moved >= 2 * control; }
};

/// Where a head's attention went. An example's weight is how much it changed.
struct MovedHead {
    int layer = 0;
    int head = 0;
    HeadExamples gained, lost;
    /// The two maps among some `positions` of one sequence, each [query, key].
    int sequence = 0;
    std::vector<int> positions = {};
    std::vector<float> a = {}, b = {};
};

/// What changed from profile A to profile B.
struct Diff {
    /// The least change in a head's γ that a diff should have enough sequences to show.
    static constexpr double notableGamma = 0.1;

    bool paired = false; ///< both read the same tokens
    int sequences = 0;   ///< of the profile that has fewer
    FitRanges ranges;
    Shifts model;
    int layers = 0;
    std::vector<HeadDiff> heads;        ///< in the model's order; empty if the two differ in shape
    std::optional<int> sequencesNeeded; ///< only if there are too few to tell
    std::vector<std::string> notes;     ///< what makes the two hard to compare

    Shift loss = {}; ///< in nats, on the same tokens; it has only `a`, `b` and `ci`

    bool hasMovement() const { return !heads.empty() && !std::isnan(heads[0].moved); }
    bool hasControl() const { return !heads.empty() && !std::isnan(heads[0].control); }
    /// By how far they moved, or else as ranked().
    std::vector<const HeadDiff*> leading() const;
    /// The surest change first. A γ that does not describe its head comes after those that do.
    std::vector<const HeadDiff*> ranked(Measure measure = Measure::Gamma) const;
    int changedHeads(Measure measure = Measure::Gamma) const;
};

/// Both are fitted on `range`, or else on the distances that their own ranges share.
Diff diffProfiles(const Profile& a, const Profile& b, std::optional<Range> range = {}, const Job& job = {});

} // namespace ga
