#pragma once

#include "core/base/byte_source.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace ga {

/// `Other` is any type that we can skip but not read, such as a mask's bool or a quantised weight's int8.
enum class ElementType { F64, F32, F16, Bf16, I32, Other };

/// Where a tensor's values lie in a source. Readers check that they lie inside it.
struct StoredTensor {
    std::string name;
    ElementType type = ElementType::Other;
    std::vector<std::int64_t> shape;
    std::vector<std::int64_t> strides; ///< in elements; empty when contiguous
    std::shared_ptr<const ByteSource> source;
    std::uint64_t offset = 0;      ///< of the first element, in bytes
    std::int64_t elementBytes = 0; ///< 0 where an element takes less than a byte

    std::int64_t elements() const;
};

/// Reads the elements `first` … `first + count − 1`, counted in row-major order, as fp32.
/// Safe on several threads at once, and needs no more than a small buffer beside `out`.
void readFloats(const StoredTensor& tensor, std::int64_t first, std::int64_t count, float* out);
std::vector<float> readFloats(const StoredTensor& tensor);
std::vector<std::int32_t> readIntegers(const StoredTensor& tensor);

} // namespace ga
