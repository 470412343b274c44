#pragma once

#include "core/decay/prediction.h"
#include "core/experiments/common/provenance.h"
#include "core/profile/pipeline.h"

/// Window cost: next-token loss as the attention window shrinks.
namespace ga {

struct WindowCostRequest {
    ProfileRequest profile; ///< its `thetaScale` is not used
    /// Without any: the powers of two from 16, and then two more that narrow down the smallest sufficient
    /// one.
    std::vector<int> windows;
    bool keepSink = true;
    double tolerance = 0.01;           ///< the rise in perplexity that still counts as none
    double share = defaultWindowShare; ///< the f of D_f
};

struct WindowPoint {
    int window = 0;
    double loss = 0;   ///< in nats
    double excess = 0; ///< perplexity above that of full attention: 0.01 is 1%
    Interval excessCi; ///< over sequences
    std::uint64_t cacheBytes = 0;
};

enum class WindowVerdict {
    None,     ///< there is no D_f
    TooSmall, ///< it costs more than the tolerance
    Right,
    TooLarge, ///< half of it is enough
};

struct WindowCostResult {
    Provenance provenance;
    bool keepSink = true;
    double tolerance = 0;
    /// By rising window. The last is full attention, whose window is the sequences' length.
    std::vector<WindowPoint> points;
    PowerLaw anchored;     ///< under full attention
    Prediction prediction; ///< its `window` is D_f, and is missing without an anchored γ

    const WindowPoint& full() const { return points.back(); }
    /// The smallest window that is within the tolerance, as are all larger ones.
    const WindowPoint& sufficient() const;
    /// The window that keeps the distances up to D_f. Null if there is no D_f.
    const WindowPoint* predicted() const;
    WindowVerdict verdict() const;
};

/// The keys and values that one sequence leaves in all layers, at 16 bits each.
std::uint64_t cacheBytes(const ModelFacts& model, int length, int window, bool keepSink);

double windowCostSeconds(const WindowCostRequest& request, const Job& job);
WindowCostResult runWindowCost(const WindowCostRequest& request, const Job& job = {});

} // namespace ga
