#include "core/decay/bins.h"

#include "core/attention/protocol.h"

#include <cmath>

namespace ga {

std::vector<Bin> binsOf(Range range)
{
    std::vector<Bin> bins;
    for (int distance = range.low; distance <= range.high; ++distance) {
        const int index = binOf(distance);
        if (bins.empty() || bins.back().index != index)
            bins.push_back({index, {distance, distance}});
        bins.back().distances.high = distance;
        bins.back().logDistance += std::log(distance);
    }
    for (Bin& bin : bins)
        bin.logDistance /= bin.size();
    return bins;
}

} // namespace ga
