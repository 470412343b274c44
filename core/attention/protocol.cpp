#include "core/attention/protocol.h"

#include <cmath>

namespace ga {

Anchors anchorsFor(int length, int width, bool encoder)
{
    Anchors anchors{Anchors::centre - width / 2, width, {}};
    for (const int distance : {10, 20, 30, 50, 100, 200, 500, 1000, 2000}) {
        if (!encoder && anchors.firstKey + width - 1 + distance < length)
            anchors.distances.push_back(distance);
    }
    return anchors;
}

int binOf(int distance)
{
    return static_cast<int>(std::floor(4 * std::log2(distance)));
}

} // namespace ga
