#pragma once

#include <vector>

namespace ga {

/// The anchored protocol reads the weight from query key + d to each of `width` keys around key 49.
struct Anchors {
    static constexpr int centre = 49;
    static constexpr int defaultWidth = 31;
    static constexpr int maxWidth = 97; ///< any wider would take in the sink

    int firstKey = 0;
    int width = 0;
    std::vector<int> distances; ///< those of the atlas that fit in the sequence; none for an encoder
};

Anchors anchorsFor(int length, int width, bool encoder);

/// How many distances a pairs curve has, counting d = 0.
constexpr int pairDistances(int length, bool encoder)
{
    return encoder ? length - 2 : length - 1;
}

/// The quarter-octave bin ⌊4 log₂ d⌋ of a distance d ≥ 1. Some low bins hold no whole number.
int binOf(int distance);

} // namespace ga
