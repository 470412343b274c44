#pragma once

#include "core/decay/fit.h"

namespace ga {

enum class CurveKind { Pairs, Anchored };
/// "pairs" or "anchored".
std::string_view nameOf(CurveKind kind);

/// One curve and all that is drawn with it: a model's, a head's or a published one.
struct Decay {
    CurveKind kind = CurveKind::Pairs;
    Sampling sampling = Sampling::Binned; ///< of a pairs fit
    Curve curve; ///< every distance from 1 whose attention is above the floor, inside the fit range or not
    Fit fit;
    Curve uniform;                 ///< what evenly spread attention gives at the same distances
    double uniformGamma = noValue; ///< on the same range
    Interval ci;                   ///< over sequences: would other text give another γ?
    Interval ciFit;                ///< from resampling the fitted points: how straight is the line?
    bool graded = true;            ///< false for a model that only guesses at its text

    Grade grade() const { return graded ? fit.grade() : Grade::None; }
};

/// The grade's name, or "no grade" unless `graded`.
std::string_view gradeName(double r2, bool graded);
inline std::string_view gradeName(const Decay& decay)
{
    return gradeName(decay.fit.r2, decay.graded);
}

/// The one interval that stands beside a γ, and what it is over.
struct ShownInterval {
    Interval ends;
    std::string_view over; ///< "sequences" or "fitted points"
};

/// That over sequences if there is one, and otherwise that over the fitted points.
ShownInterval shownInterval(Interval ci, Interval ciFit);

/// Undecided if the interval that is shown spans 1. Only an anchored curve gives a model its phase.
Phase phaseOf(const Decay& decay);

/// Fits an anchored curve on `range` and sets the uniform baseline beside it. The intervals are left empty.
/// `windows` has each layer's sliding window, 0 for none; it may be empty.
Decay anchoredDecay(const Curve& curve, int anchorWidth, std::span<const int> windows,
                    Range range = atlasRange);

} // namespace ga
