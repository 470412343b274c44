#pragma once

#include "core/decay/bins.h"
#include "core/decay/line.h"
#include "core/profile/analysis.h"

namespace ga {

/// A fit range, prepared once for all the heads of a layer.
struct FitPlan {
    FitPlan(const Profile& profile, Range range, Sampling sampling);

    Sampling sampling;
    std::vector<Bin> bins;
    std::vector<bool> whole;          ///< for each bin: the range does not cut it
    std::vector<double> logDistances; ///< by distance, for a fit without bins
};

/// One head's pairs curve, summed by bin, so that a refit reads only the two bins at the ends of its range.
///
/// A least-squares line needs only the Moments of its points, and those add up. With bins, each bin is one
/// point, at the log of its mean attention. Without them, each bin keeps the Moments of its own distances.
/// Either way a refit adds some forty terms, however long the curve is.
///
/// Differences of prefix sums would be no quicker, and would lose a tail of 1e-20 behind a peak of 0.5.
class HeadSums {
public:
    /// `all` takes every distance of the profile, which must outlive this object. `curves` are the layer's.
    HeadSums(const Profile& profile, const FitPlan& all, const AttentionLayer& layer,
             const LayerCurves& curves, int head);

    /// The head's result without its intervals. The fitted points are appended to `points`, if given.
    HeadResult fit(const FitPlan& plan, Curve* points = nullptr) const;

private:
    struct Sum {
        double attention = 0;
        double weight = 0; ///< attention times the number of pairs
        Moments logs;      ///< of each distance's own point, if the plan has no bins
    };

    /// A(d) times the number of pairs at d: the share of all attention that goes that far, up to a factor.
    double weightAt(int distance) const;
    Sum sumOver(Range distances, const FitPlan& plan) const;
    /// Sets the mean distance and the span, which no range changes.
    void describeDistances();

    std::span<const float> m_curve;
    bool m_encoder;
    std::vector<Sum> m_sums; ///< by the bin's index
    double m_totalWeight = 0;
    HeadResult m_result; ///< what no range changes
};

} // namespace ga
