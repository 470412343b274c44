#include "core/checkpoint/tensor.h"

#include "core/base/error.h"
#include "core/base/vectors.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <span>

namespace ga {
namespace {

static_assert(std::endian::native == std::endian::little, "checkpoints are little-endian");

constexpr std::int64_t bufferElements = 32'768;

/// Masks stand in for branches, so that a loop over this is vectorised. No step yields an fp32 subnormal,
/// which would be slow, and would be lost on a thread that flushes them to zero.
inline float fromHalf(std::uint16_t bits)
{
    constexpr std::int32_t rebias = (127 - 15) << 23;
    const std::int32_t magnitude = bits & 0x7fff;
    const std::int32_t isSubnormal = -static_cast<std::int32_t>(magnitude < 0x0400);
    const std::int32_t isNotFinite = -static_cast<std::int32_t>(magnitude >= 0x7c00);
    const std::int32_t normal = (magnitude << 13) + rebias + (isNotFinite & rebias);
    const auto subnormal = std::bit_cast<std::int32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    const auto value = static_cast<std::uint32_t>((subnormal & isSubnormal) | (normal & ~isSubnormal));
    return std::bit_cast<float>(value | static_cast<std::uint32_t>(bits & 0x8000) << 16);
}

inline float fromBrainFloat(std::uint16_t bits)
{
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits) << 16);
}

template <typename Number>
inline float fromNumber(Number value)
{
    return static_cast<float>(value);
}

/// Four bits of exponent and three of fraction, with no infinity.
inline float fromE4M3(std::uint8_t bits)
{
    if ((bits & 0x7f) == 0x7f)
        return std::numeric_limits<float>::quiet_NaN();
    return 256 * fromHalf(static_cast<std::uint16_t>((bits & 0x80) << 8 | (bits & 0x7f) << 7));
}

inline float fromE5M2(std::uint8_t bits)
{
    return fromHalf(static_cast<std::uint16_t>(bits << 8));
}

/// A power of two.
inline float fromE8M0(std::uint8_t bits)
{
    return bits == 0xff ? std::numeric_limits<float>::quiet_NaN() : std::ldexp(1.0F, bits - 127);
}

template <typename Stored, float Convert(Stored)>
GA_WIDE_VECTORS void convert(const Stored* stored, std::int64_t count, float* out) noexcept
{
#pragma omp simd
    for (std::int64_t at = 0; at < count; ++at)
        out[at] = Convert(stored[at]);
}

template <typename Stored, float Convert(Stored)>
void readConverted(const StoredTensor& tensor, std::int64_t first, std::int64_t count, float* out)
{
    std::array<Stored, bufferElements * 2 / sizeof(Stored)> buffer;
    while (count > 0) {
        const auto part = std::min<std::int64_t>(count, buffer.size());
        tensor.source->read(tensor.offset + first * sizeof(Stored), part * sizeof(Stored), buffer.data());
        convert<Stored, Convert>(buffer.data(), part, out);
        first += part;
        count -= part;
        out += part;
    }
}

/// Reads elements that are neighbours in the file.
void readRun(const StoredTensor& tensor, std::int64_t first, std::int64_t count, float* out)
{
    switch (tensor.type) {
    case ElementType::F32:
        return tensor.source->read(tensor.offset + first * sizeof(float), count * sizeof(float), out);
    case ElementType::F16:
        return readConverted<std::uint16_t, fromHalf>(tensor, first, count, out);
    case ElementType::Bf16:
        return readConverted<std::uint16_t, fromBrainFloat>(tensor, first, count, out);
    case ElementType::F64:
        return readConverted<double, fromNumber>(tensor, first, count, out);
    case ElementType::I8:
        return readConverted<std::int8_t, fromNumber>(tensor, first, count, out);
    case ElementType::U8:
        return readConverted<std::uint8_t, fromNumber>(tensor, first, count, out);
    case ElementType::I16:
        return readConverted<std::int16_t, fromNumber>(tensor, first, count, out);
    case ElementType::I32:
        return readConverted<std::int32_t, fromNumber>(tensor, first, count, out);
    case ElementType::I64:
        return readConverted<std::int64_t, fromNumber>(tensor, first, count, out);
    case ElementType::E4M3:
        return readConverted<std::uint8_t, fromE4M3>(tensor, first, count, out);
    case ElementType::E5M2:
        return readConverted<std::uint8_t, fromE5M2>(tensor, first, count, out);
    case ElementType::E8M0:
        return readConverted<std::uint8_t, fromE8M0>(tensor, first, count, out);
    case ElementType::Other:
        fail("{}: the tensor \"{}\" is of a type that cannot be read.", tensor.source->name(), tensor.name);
    }
}

/// One dimension of a strided view, with its step in the file and in the output.
struct Axis {
    std::int64_t size;
    std::int64_t from;
    std::int64_t to;
};

void scatter(std::span<const Axis> box, const float* from, float* to)
{
    const Axis& axis = box.front();
    for (std::int64_t i = 0; i < axis.size; ++i) {
        if (box.size() == 1)
            to[i * axis.to] = from[i * axis.from];
        else
            scatter(box.subspan(1), from + i * axis.from, to + i * axis.to);
    }
}

/// Halves the box until it lies in a stretch of the file that is short and not mostly wasted.
void readBox(const StoredTensor& tensor, std::vector<Axis> box, std::int64_t start, float* out)
{
    const auto reach = [](const Axis& axis) { return (axis.size - 1) * axis.from; };
    std::int64_t stretch = 1;
    std::int64_t wanted = 1;
    for (const Axis& axis : box) {
        stretch += reach(axis);
        wanted *= axis.size;
    }
    if (stretch <= 1024 || (stretch <= bufferElements && stretch / 4 <= wanted)) {
        std::vector<float> buffer(stretch);
        readRun(tensor, start, stretch, buffer.data());
        scatter(box, buffer.data(), out);
        return;
    }
    Axis& widest = *std::ranges::max_element(box, {}, reach);
    const std::int64_t half = widest.size / 2;
    const std::int64_t rest = widest.size - half;
    widest.size = half;
    readBox(tensor, box, start, out);
    widest.size = rest;
    readBox(tensor, box, start + half * widest.from, out + half * widest.to);
}

/// Cuts a row-major range into whole slices of the first axis, and partial ones at either end.
void readStrided(const StoredTensor& tensor, std::span<const Axis> axes, std::int64_t start,
                 std::int64_t first, std::int64_t count, float* out)
{
    const Axis& outer = axes.front();
    while (count > 0) {
        const std::int64_t sliceStart = start + first / outer.to * outer.from;
        const std::int64_t inside = first % outer.to;
        std::int64_t part = std::min(count, outer.to - inside);
        if (part < outer.to) {
            readStrided(tensor, axes.subspan(1), sliceStart, inside, part, out);
        } else {
            std::vector<Axis> box(axes.begin(), axes.end());
            box.front().size = count / outer.to;
            part = box.front().size * outer.to;
            readBox(tensor, std::move(box), sliceStart, out);
        }
        first += part;
        count -= part;
        out += part;
    }
}

} // namespace

std::int64_t StoredTensor::elements() const
{
    std::int64_t product = 1;
    for (const std::int64_t size : shape)
        product *= size;
    return product;
}

bool isFloat(ElementType type)
{
    using enum ElementType;
    return type == F64 || type == F32 || type == F16 || type == Bf16;
}

void readFloats(const StoredTensor& tensor, std::int64_t first, std::int64_t count, float* out)
{
    if (!isFloat(tensor.type))
        fail("{}: the tensor \"{}\" is not fp32, fp16 or bf16.", tensor.source->name(), tensor.name);
    readNumbers(tensor, first, count, out);
}

void readNumbers(const StoredTensor& tensor, std::int64_t first, std::int64_t count, float* out)
{
    if (first < 0 || count < 0 || count > tensor.elements() - first)
        fail("{}: the tensor \"{}\" is smaller than expected. Check that the files belong together.",
             tensor.source->name(), tensor.name);
    if (tensor.strides.empty())
        return readRun(tensor, first, count, out);

    std::vector<Axis> axes(tensor.shape.size());
    std::int64_t step = 1;
    for (std::size_t i = axes.size(); i-- > 0; step *= tensor.shape[i])
        axes[i] = {tensor.shape[i], tensor.strides[i], step};
    readStrided(tensor, axes, 0, first, count, out);
}

std::vector<float> readFloats(const StoredTensor& tensor)
{
    std::vector<float> values(tensor.elements());
    readFloats(tensor, 0, tensor.elements(), values.data());
    return values;
}

std::vector<std::int32_t> readIntegers(const StoredTensor& tensor)
{
    if (tensor.type != ElementType::I32 || !tensor.strides.empty())
        fail("{}: the tensor \"{}\" must hold contiguous 32-bit integers.", tensor.source->name(),
             tensor.name);
    std::vector<std::int32_t> values(tensor.elements());
    tensor.source->read(tensor.offset, values.size() * sizeof(std::int32_t), values.data());
    return values;
}

std::vector<float> readNumbers(const StoredTensor& tensor)
{
    std::vector<float> values(tensor.elements());
    readNumbers(tensor, 0, tensor.elements(), values.data());
    return values;
}

std::array<float, 256> byteValues(ElementType type)
{
    std::array<float, 256> values{};
    for (int code = 0; code < 256; ++code) {
        const auto byte = static_cast<std::uint8_t>(code);
        values[code] = type == ElementType::E4M3   ? fromE4M3(byte)
                       : type == ElementType::E5M2 ? fromE5M2(byte)
                       : type == ElementType::E8M0 ? fromE8M0(byte)
                       : type == ElementType::I8   ? fromNumber(static_cast<std::int8_t>(byte))
                                                   : fromNumber(byte);
    }
    return values;
}

} // namespace ga
