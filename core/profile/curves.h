#pragma once

#include "core/decay/bootstrap.h"
#include "core/decay/decay.h"
#include "core/profile/profile.h"

/// A profile's stored values, read as curves. Analyzer is built on these.
namespace ga {

/// One head's part of a layer's [H, …] values.
std::span<const float> headSlice(const Profile& profile, const std::vector<float>& values, int head);
/// The sliding windows of `count` layers from `first`; empty if the model has none.
std::span<const int> windowsOf(const Profile& profile, int first, int count);

/// The mean over sequences of anchored values [B, A].
Curve anchoredCurve(const Profile& profile, std::span<const float> values);
/// [B, A]: the mean over all heads measured so far.
std::vector<float> meanAnchored(const Profile& profile);
/// [B, K]: the mean over all heads, in the bins of `range`. Empty while a run is under way.
std::vector<float> meanBinned(const Profile& profile, Range range);

/// Fits `attention[d]` and sets the baseline `uniform[d]` beside it. The intervals are left empty.
Decay pairsDecay(std::span<const double> attention, std::span<const double> uniform, Range range,
                 Sampling sampling);

/// The sequence interval of a pairs fit, from binned values [B, K].
Interval pairsInterval(const SequenceBootstrap& bootstrap, const Fit& fit, std::span<const float> binned);
/// The sequence interval of an anchored fit, from anchored values [B, A].
Interval anchoredInterval(const Profile& profile, const SequenceBootstrap& bootstrap, const Fit& fit,
                          std::span<const float> values);

} // namespace ga
