#include "core/checkpoint/gguf/types.h"

#include "core/base/error.h"
#include "core/base/plugin.h"
#include "core/checkpoint/decoded.h"

#include <algorithm>

namespace ga {
namespace {

constexpr auto types = std::to_array<GgmlType>({{0, "F32", 1, 4, ElementType::F32},
                                                {1, "F16", 1, 2, ElementType::F16},
                                                {2, "Q4_0", 32, 18},
                                                {3, "Q4_1", 32, 20},
                                                {6, "Q5_0", 32, 22},
                                                {7, "Q5_1", 32, 24},
                                                {8, "Q8_0", 32, 34},
                                                {9, "Q8_1", 32, 36},
                                                {10, "Q2_K", 256, 84},
                                                {11, "Q3_K", 256, 110},
                                                {12, "Q4_K", 256, 144},
                                                {13, "Q5_K", 256, 176},
                                                {14, "Q6_K", 256, 210},
                                                {15, "Q8_K", 256, 292},
                                                {16, "IQ2_XXS", 256, 66},
                                                {17, "IQ2_XS", 256, 74},
                                                {18, "IQ3_XXS", 256, 98},
                                                {19, "IQ1_S", 256, 50},
                                                {20, "IQ4_NL", 32, 18},
                                                {21, "IQ3_S", 256, 110},
                                                {22, "IQ2_S", 256, 82},
                                                {23, "IQ4_XS", 256, 136},
                                                {24, "I8", 1, 1, ElementType::I8},
                                                {25, "I16", 1, 2, ElementType::I16},
                                                {26, "I32", 1, 4, ElementType::I32},
                                                {27, "I64", 1, 8, ElementType::I64},
                                                {28, "F64", 1, 8, ElementType::F64},
                                                {29, "IQ1_M", 256, 56},
                                                {30, "BF16", 1, 2, ElementType::Bf16},
                                                {34, "TQ1_0", 256, 54},
                                                {35, "TQ2_0", 256, 66},
                                                {39, "MXFP4", 32, 17},
                                                {40, "NVFP4", 64, 36},
                                                {41, "Q1_0", 128, 18}});

/// ggml only multiplies by Q8_1 and Q8_K, and has no decoder for them. Both are a scale, and then signed
/// bytes from the fifth byte on.
void decodeScaledBytes(const StoredTensor& stored, const GgmlType& type, std::int64_t firstBlock,
                       std::int64_t blocks, float* out)
{
    for (std::int64_t block = firstBlock; block < firstBlock + blocks; ++block, out += type.blockElements) {
        StoredTensor view = stored;
        view.offset += block * type.blockBytes;
        view.type = type.name == "Q8_1" ? ElementType::F16 : ElementType::F32;
        float scale = 0;
        readNumbers(view, 0, 1, &scale);
        view.type = ElementType::I8;
        readNumbers(view, 4, type.blockElements, out);
        std::transform(out, out + type.blockElements, out, [&](float code) { return code * scale; });
    }
}

void decodeBlocks(const StoredTensor& stored, const GgmlType& type, std::int64_t firstBlock,
                  std::int64_t blocks, float* out)
{
    static auto& decode = pluginFunction<decltype(gammaAtlasDecodeBlocks)>(
        "llama", "gammaAtlasDecodeBlocks", "a quantised GGUF file needs llama.cpp");
    std::vector<std::uint64_t> aligned(blocks * type.blockBytes / 8 + 1);
    stored.source->read(stored.offset + firstBlock * type.blockBytes, blocks * type.blockBytes,
                        aligned.data());
    if (!decode(type.id, aligned.data(), blocks * type.blockBytes, out, blocks * type.blockElements))
        fail("{}: the installed llama.cpp cannot decode {}, the type of \"{}\".", stored.source->name(),
             type.name, stored.name);
}

} // namespace

const GgmlType* ggmlType(std::uint32_t id)
{
    const auto* found = std::ranges::find(types, std::int64_t{id}, &GgmlType::id);
    return found == types.end() ? nullptr : found;
}

StoredTensor decodedGgml(const StoredTensor& stored, const GgmlType& type,
                         const std::vector<std::int64_t>& shape)
{
    StoredTensor plain = stored;
    plain.type = type.plain;
    plain.shape = shape;
    plain.elementBytes = type.blockBytes;
    if (isFloat(type.plain))
        return plain;
    // The decoder's rows are single blocks, so a part of a matrix's row costs only its own.
    StoredTensor decoded =
        decodedTensor({stored}, {plain.elements() / type.blockElements, type.blockElements},
                      [=](std::int64_t first, std::int64_t blocks, float* out) {
                          if (type.plain != ElementType::Other)
                              readNumbers(plain, first, blocks, out);
                          else
                              (type.name == "Q8_1" || type.name == "Q8_K" ? decodeScaledBytes : decodeBlocks)(
                                  stored, type, first, blocks, out);
                      });
    decoded.shape = shape;
    return decoded;
}

} // namespace ga
