// The forms of products-inl.h for int8. Each group of 32 values is rotated, and rounded with a scale of its
// own, so an outlier costs its neighbours little precision and the other groups none.
#if defined(GA_INT8_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef GA_INT8_INL_H
#undef GA_INT8_INL_H
#else
#define GA_INT8_INL_H
#endif

#include "core/attention/cpu/products-inl.h"

#include <array>
#include <bit>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace ga::HWY_NAMESPACE {

using Sums = hn::Vec<Integers>;

/// Multiplies bytes on any CPU. Widening each product would take a second multiplication, and those are what
/// bounds the speed. So a group's products are summed in 16 bits, in two halves, which Int8 scales to fit:
/// - two neighbours saturate, so no two of the right codes add up to more than 128;
/// - the other additions wrap, which is harmless if the total fits. By Cauchy and Schwarz it does, as neither
///   operand's half is longer than √32767.
struct InShorts {
    static constexpr bool narrow = true;
    using Shorts = hn::Repartition<std::int16_t, Floats>;

    static HWY_INLINE Sums mulAdd(Vector left, Vector right, Sums sum)
    {
        const auto pairs =
            hn::SatWidenMulPairwiseAdd(Shorts(), hn::BitCast(hn::Repartition<std::uint8_t, Floats>(), left),
                                       hn::BitCast(hn::Repartition<std::int8_t, Floats>(), right));
        sum = hn::BitCast(integers, hn::Add(hn::BitCast(Shorts(), sum), pairs));
#if HWY_ARCH_X86
        asm("" : "+v"(sum.raw)); // or GCC reorders the additions, and runs out of registers
#endif
        return sum;
    }

    static HWY_INLINE Sums total(Sums sum)
    {
        return hn::WidenMulPairwiseAdd(integers, hn::BitCast(Shorts(), sum), hn::Set(Shorts(), 1));
    }
};

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
/// Only for a CPU with VNNI: AVX-512's, or the AVX-VNNI of laptops.
struct ByVnni {
    static constexpr bool narrow = false;

    static HWY_INLINE Sums total(Sums sum) { return sum; }

    static HWY_INLINE Sums mulAdd(Vector left, Vector right, Sums sum)
    {
#if HWY_TARGET == HWY_AVX3
        asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(left.raw), "v"(right.raw));
#else
        asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum.raw) : "x"(left.raw), "x"(right.raw));
#endif
        return sum;
    }
};
#endif

constexpr Index int8Group = 32;
/// Any random signs will do. Without them, the rotation would turn a group of like values into one outlier.
constexpr std::array<float, int8Group> int8Signs = {1, 1,  1, -1, 1,  1, -1, 1, 1,  -1, -1, -1, 1, -1, 1, 1,
                                                    1, -1, 1, 1,  -1, 1, 1,  1, -1, -1, 1,  -1, 1, 1,  1, -1};

/// Each lane and the one `Step` from it become their sum and their difference.
template <Index Step>
HWY_INLINE Vector butterflies(Vector values)
{
    Vector others;
    if constexpr (Step >= lanes)
        return values;
    else if constexpr (Step == 1)
        others = hn::Reverse2(floats, values);
    else if constexpr (Step == 2)
        others = hn::Per4LaneBlockShuffle<1, 0, 3, 2>(values);
    else if constexpr (Step == lanes / 2)
        others = hn::ConcatLowerUpper(floats, values, values);
    else
        others = hn::SwapAdjacentBlocks(values);
    static constexpr auto signs = [] {
        std::array<float, lanes> signs{};
        for (Index lane = 0; lane < lanes; ++lane)
            signs[lane] = lane & Step ? -1 : 1;
        return signs;
    }();
    return hn::MulAdd(values, hn::LoadU(floats, signs.data()), others);
}

/// Rotates a group and stretches it by √32: random signs, and then a Walsh–Hadamard transform. That spreads
/// an outlier over all the values, so the steps get finer. Both operands turn alike, which keeps their
/// product.
HWY_INLINE void rotate(const float* from, Vector (&values)[int8Group / lanes])
{
    constexpr Index parts = int8Group / lanes;
    HWY_UNROLL(8)
    for (Index part = 0; part < parts; ++part) {
        const Vector flipped = hn::Mul(hn::LoadU(floats, from + part * lanes),
                                       hn::LoadU(floats, int8Signs.data() + part * lanes));
        values[part] = butterflies<8>(butterflies<4>(butterflies<2>(butterflies<1>(flipped))));
    }
    HWY_UNROLL(3)
    for (Index step = 1; step < parts; step *= 2) {
        HWY_UNROLL(8)
        for (Index part = 0; part < parts; ++part) {
            if (part & step)
                continue;
            const Vector sum = hn::Add(values[part], values[part + step]);
            values[part + step] = hn::Sub(values[part], values[part + step]);
            values[part] = sum;
        }
    }
}

/// The first two of every four values make one half of a group. Each lane gets the sum of its half.
HWY_INLINE Vector byHalf(Vector values)
{
    values = hn::Add(values, hn::Reverse2(floats, values));
    if constexpr (lanes >= 8)
        values = hn::Add(values, hn::ConcatLowerUpper(floats, values, values));
#if HWY_MAX_BYTES >= 64
    if constexpr (lanes == 16)
        values = hn::Add(values, hn::SwapAdjacentBlocks(values));
#endif
    return values;
}

/// A group is its codes, from −127 to 127, and its scale. The instructions take the left codes unsigned, so
/// those get an offset, and a right group ends with what takes it off again.
template <typename Product>
struct Int8 {
    using Code = std::int8_t;
    static constexpr int leftOffset = 128;
    static constexpr Index group = int8Group;
    static constexpr Index codeWords = group / sizeof(float);
    static constexpr Index words = codeWords + 2;
    static constexpr Index rows = HWY_TARGET == HWY_AVX3 ? 6 : 5;
    static constexpr Index parts = group / lanes;

    template <bool Right>
    static HWY_INLINE float scaleOf(const Vector (&values)[parts])
    {
        Sums largest = hn::Zero(integers); // compared as bits, so that a NaN wins
        Vector squares = hn::Zero(floats);
        HWY_UNROLL(8)
        for (const Vector value : values) {
            largest = hn::Max(largest, hn::BitCast(integers, hn::Abs(value)));
            squares = hn::MulAdd(value, value, squares);
            if constexpr (Right && Product::narrow) {
                const Vector pairs = hn::Add(value, hn::Reverse2(floats, value));
                largest = hn::Max(largest, hn::BitCast(integers, hn::Abs(pairs)));
            }
        }
        if constexpr (Product::narrow) {
            // Rounding lengthens 16 codes by 2 at most, and 181² fits.
            const Vector length = hn::Sqrt(byHalf(squares));
            largest = hn::Max(largest, hn::BitCast(integers, hn::Mul(length, constant(127 / 178.9))));
        }
        return std::bit_cast<float>(hn::ReduceMax(integers, largest)) * (1.0F / 127);
    }

    template <bool Right>
    static HWY_INLINE void round(const Vector (&values)[parts], float scale, float* to)
    {
        const Vector factor = hn::Set(floats, scale > 1e-30F ? 1 / scale : 0);
        const hn::Repartition<std::int16_t, Floats> shorts;
        const hn::Rebind<Code, decltype(shorts)> codes;
        const auto offset = hn::Set(codes, static_cast<Code>(Right ? 0 : -leftOffset));
        Sums total = hn::Zero(integers);
        HWY_UNROLL(4)
        for (Index part = 0; part < parts; part += 2) {
            const Sums low = hn::NearestInt(hn::Mul(values[part], factor));
            const Sums high = hn::NearestInt(hn::Mul(values[part + 1], factor));
            total = hn::Add(total, hn::Add(low, high));
            hn::StoreU(hn::Xor(hn::DemoteTo(codes, hn::OrderedDemote2To(shorts, low, high)), offset), codes,
                       reinterpret_cast<Code*>(to) + part * lanes);
        }
        to[codeWords] = Right ? scale / group : scale; // takes off both rotations' stretch
        if constexpr (Right && Product::narrow) {
            const Sums halves = hn::ConvertTo(integers, byHalf(hn::ConvertTo(floats, total)));
            const auto undone = [&](std::size_t lane) HWY_ATTR {
                return static_cast<std::uint16_t>(hn::ExtractLane(halves, lane) * -leftOffset);
            };
            to[codeWords + 1] = std::bit_cast<float>(std::array{undone(0), undone(2)});
        } else if constexpr (Right) {
            to[codeWords + 1] = std::bit_cast<float>(hn::ReduceSum(integers, total) * -leftOffset);
        }
    }

    template <bool Right = false>
    static HWY_INLINE void encode(const float* from, Index count, float* to)
    {
        // Each step is a long chain of instructions, so it is taken on several groups, whose chains overlap.
        constexpr Index batch = 8;
        for (; count > 0; count -= batch * group, from += batch * group, to += batch * words) {
            Vector values[batch][parts];
            float scales[batch];
            Index groups = std::min(batch, count / group);
            for (Index at = 0; at < groups; ++at)
                rotate(from + at * group, values[at]);
            if (groups < batch && count % group > 0) {
                float padded[group] = {};
                std::copy_n(from + groups * group, count % group, padded);
                rotate(padded, values[groups++]);
            }
            for (Index at = 0; at < groups; ++at)
                scales[at] = scaleOf<Right>(values[at]);
            for (Index at = 0; at < groups; ++at)
                round<Right>(values[at], scales[at], to + at * words);
        }
    }

    /// As multiplyBlock(), into `out` [rows, panelWidth].
    static HWY_INLINE void multiply(const float* HWY_RESTRICT left, Index leftStride,
                                    const float* HWY_RESTRICT panel, Index depth, float* HWY_RESTRICT out,
                                    const float* ahead)
    {
        Vector totals[2 * rows];
        HWY_UNROLL(12)
        for (Vector& total : totals)
            total = hn::Zero(floats);
        for (const float* end = left + depth; left < end;
             left += words, panel += words * panelWidth, ahead += words * panelWidth / 8) {
            const auto right = [&](Index word, Index half) HWY_ATTR {
                return hn::Load(floats, panel + word * panelWidth + half * lanes);
            };
            HWY_UNROLL(4)
            for (Index line = 0; line < words * panelWidth / 8; line += 16)
                __builtin_prefetch(ahead + line, 0, 2);
            Sums sums[2 * rows];
            HWY_UNROLL(12)
            for (Index at = 0; at < 2 * rows; ++at)
                sums[at] = hn::BitCast(integers, right(codeWords + 1, at % 2));
            HWY_UNROLL(8)
            for (Index word = 0; word < codeWords; ++word) {
                HWY_UNROLL(12)
                for (Index at = 0; at < 2 * rows; ++at)
                    sums[at] = Product::mulAdd(hn::Set(floats, left[at / 2 * leftStride + word]),
                                               right(word, at % 2), sums[at]);
            }
            HWY_UNROLL(12)
            for (Index at = 0; at < 2 * rows; ++at) {
                const Vector scale =
                    hn::Mul(hn::Set(floats, left[at / 2 * leftStride + codeWords]), right(codeWords, at % 2));
                totals[at] = hn::MulAdd(hn::ConvertTo(floats, Product::total(sums[at])), scale, totals[at]);
            }
        }
        HWY_UNROLL(12)
        for (Index at = 0; at < 2 * rows; ++at)
            hn::Store(totals[at], floats, out + at * lanes);
    }
};

} // namespace ga::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
