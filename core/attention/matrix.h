#pragma once

#include <cstddef>
#include <cstdint>

namespace ga {

/// A dense row-major view of fp32 values. They may lie on a GPU, so only their backend may read them.
struct Matrix {
    float* data = nullptr;
    int rows = 0;
    int columns = 0;

    std::int64_t size() const { return std::int64_t{rows} * columns; }
    float* row(int index) const { return data + std::ptrdiff_t{index} * columns; }
    Matrix slice(int first, int count) const { return {row(first), count, columns}; }
};

} // namespace ga
