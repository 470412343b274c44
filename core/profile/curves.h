#pragma once

#include "core/decay/bootstrap.h"
#include "core/decay/decay.h"
#include "core/profile/profile.h"

/// A profile's stored values, read as curves. Analyzer is built on these.
namespace ga {

/// The attention layers that have curves so far, in the order of the profile's `layers`.
std::vector<AttentionLayer> measuredLayers(const Profile& profile);
/// The windows to average a model's uniform baseline over. Each layer counts by its number of heads, as it
/// does in the model's curve.
std::vector<int> baselineWindows(std::span<const AttentionLayer> layers);

/// The pairs curve of evenly spread attention in these layers, without their sinks. An encoder's is flat
/// with them or without.
std::vector<double> uniformPairsOf(const Profile& profile, std::span<const AttentionLayer> layers);
/// The same for the anchored curve.
Curve uniformAnchoredOf(const Profile& profile, std::span<const AttentionLayer> layers);

/// One head's part of a layer's [H, …] values.
std::span<const float> headSlice(const AttentionLayer& layer, const std::vector<float>& values, int head);

/// The mean over sequences of anchored values [B, A].
Curve anchoredCurve(const Profile& profile, std::span<const float> values);
/// [B, A]: the mean over all heads measured so far.
std::vector<float> meanAnchored(const Profile& profile);
/// [B, K]: the mean over all heads, in the bins of `range`. Empty while a run is under way.
std::vector<float> meanBinned(const Profile& profile, Range range);

/// The model's pairs fit on its first `sequences`, with the interval over those. An outline is enough for it.
Decay modelPairsFit(const Profile& profile, Range range, int sequences);

/// Fits `attention[d]` and sets the baseline `uniform[d]` beside it. The intervals are left empty.
Decay pairsDecay(std::span<const double> attention, std::span<const double> uniform, Range range,
                 Sampling sampling);

/// For each point of a fit, its column among the binned values, or among the anchored ones.
std::vector<int> binnedColumns(const Fit& fit);
std::vector<int> anchoredColumns(const Profile& profile, const Fit& fit);

/// The sequence interval of a pairs fit, from binned values [B, K].
Interval pairsInterval(const SequenceJackknife& jackknife, const Fit& fit, std::span<const float> binned);
/// The sequence interval of an anchored fit, from anchored values [B, A].
Interval anchoredInterval(const Profile& profile, const SequenceJackknife& jackknife, const Fit& fit,
                          std::span<const float> values);

} // namespace ga
