#pragma once

#include "core/decay/fit.h"

/// The curves of heads that spread their attention evenly over the keys that they may see, averaged over
/// layers. `windows` has each layer's sliding window, 0 for none, or −C for chunks of C; empty means one
/// layer with none.
namespace ga {

/// A(d) for d = 0 … pairDistances() − 1.
std::vector<double> uniformPairs(int length, bool encoder, std::span<const int> windows = {});
double uniformAnchored(int distance, int anchorWidth, std::span<const int> windows = {});

/// Of one causal layer and sequence, in which these keys are sinks and so are left out.
std::vector<double> uniformPairsWithout(std::span<const int> sinks, int length, int window);
double uniformAnchoredWithout(std::span<const int> sinks, int distance, int anchorWidth, int window);

} // namespace ga
