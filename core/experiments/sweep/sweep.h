#pragma once

#include "core/decay/decay.h"
#include "core/experiments/common/provenance.h"
#include "core/profile/pipeline.h"

/// The θ sweep: one rotary model on the same tokens at several multiples of its θ.
namespace ga {

struct SweepRequest {
    ProfileRequest profile; ///< its `thetaScale` is not used
    std::vector<double> scales{0.1, 0.3, 1, 3, 10};
};

struct SweepPoint {
    double scale = 1;
    double theta = 0;
    Decay pairs; ///< the fits and their intervals; a saved result does not keep their curves
    std::optional<Decay> anchored;
    double gammaPade = noValue;
    int padeLength = 0;
    double sinkMass = 0; ///< the mean over all heads
    double loss = 0;     ///< of the next token, in nats
    Interval lossCi;
    double trainedLoss = noValue; ///< within the training length, if the sequences run past it
};

struct SweepResult {
    /// A rescale that raises perplexity by more than this has broken the model.
    static constexpr double brokenExcess = 0.1;

    Provenance provenance;
    std::vector<SweepPoint> points; ///< by rising scale; at least one

    /// The point at scale 1, or without one that of the lowest loss.
    const SweepPoint& baseline() const;
    /// The model fails on this input even at the baseline, as the sequences run past its training length.
    bool baselineBroken() const
    {
        return std::expm1(baseline().loss - baseline().trainedLoss) > brokenExcess;
    }
    /// How far the point's perplexity is above the baseline's, or above what that has within the training
    /// length if it is broken: 0.1 is 10%.
    double excess(const SweepPoint& point) const
    {
        return std::expm1(point.loss - (baselineBroken() ? baseline().trainedLoss : baseline().loss));
    }
    bool broken(const SweepPoint& point) const { return excess(point) > brokenExcess; }
};

double sweepSeconds(const SweepRequest& request, const Job& job);
SweepResult runSweep(const SweepRequest& request, const Job& job = {});

} // namespace ga
