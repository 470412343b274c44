#pragma once

#include <cstdint>
#include <memory>

namespace ga {

/// Host memory, aligned for any vector and not initialised.
std::shared_ptr<void> allocateBytes(std::size_t count);

/// While one lives, large blocks are used again. The system would clear each layer's afresh, and unmap them
/// on one thread.
class Recycling {
public:
    Recycling();
    ~Recycling();
    Recycling(const Recycling&) = delete;
    Recycling& operator=(const Recycling&) = delete;
};

bool allFinite(const float* values, std::int64_t count);
/// Whether they differ by no more than the share `rounding`, or fp16's least step. With 0 they must be equal.
bool allClose(const float* one, const float* other, std::int64_t count, float rounding);

} // namespace ga
