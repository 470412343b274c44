#pragma once

#include "core/checkpoint/tensor.h"

#include <string_view>

namespace ga {

/// One of ggml's tensor types. A row is stored as whole blocks.
struct GgmlType {
    int id = 0;
    std::string_view name;
    std::int64_t blockElements = 0;
    std::int64_t blockBytes = 0;
    ElementType plain = ElementType::Other; ///< if a block is one number
};

/// Null for an id that is unknown or retired.
const GgmlType* ggmlType(std::uint32_t id);

/// The fp32 values of a tensor whose bytes are `stored`. Blocks are decoded by ggml, which is loaded at the
/// first read.
StoredTensor decodedGgml(const StoredTensor& stored, const GgmlType& type,
                         const std::vector<std::int64_t>& shape);

} // namespace ga

/// That decoder, in libgamma-atlas-llama.so.
/// Returns false, and does nothing, unless `bytes` of this type are exactly `elements` values.
extern "C" bool gammaAtlasDecodeBlocks(int type, const void* blocks, std::int64_t bytes, float* out,
                                       std::int64_t elements);
/// Stores whole blocks of values as ggml does, and reads them back in place. Returns false if it cannot.
extern "C" bool gammaAtlasRoundBlocks(int type, float* values, std::int64_t elements);
