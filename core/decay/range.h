#pragma once

namespace ga {

/// Distances `low` … `high`, both included.
struct Range {
    int low = 0;
    int high = 0;

    bool operator==(const Range&) const = default;
};

} // namespace ga
