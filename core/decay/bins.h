#pragma once

#include "core/decay/range.h"

#include <vector>

namespace ga {

/// The part of one quarter-octave bin that lies in a range.
struct Bin {
    int index = 0; ///< binOf() its distances
    Range distances;
    double logDistance = 0; ///< the mean of log d

    int size() const { return distances.high - distances.low + 1; }
};

/// The bins that hold the distances of `range`, which starts at 1 or above.
std::vector<Bin> binsOf(Range range);

} // namespace ga
