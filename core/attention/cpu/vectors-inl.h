// The kernel's inner loops. Highway compiles this once for each instruction set, so its guard toggles.
#if defined(GA_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef GA_VECTORS_INL_H
#undef GA_VECTORS_INL_H
#else
#define GA_VECTORS_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <numbers>

HWY_BEFORE_NAMESPACE();
namespace ga::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Index = std::ptrdiff_t;
using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
using Integers = hn::RebindToSigned<Floats>;

constexpr Floats floats;
constexpr Integers integers;
constexpr Index lanes = hn::MaxLanes(floats);
constexpr Index panelWidth = 2 * lanes;
/// The score of a key that a query may not see.
constexpr float hidden = std::numeric_limits<float>::lowest();

constexpr Index roundDown(Index value)
{
    return value / panelWidth * panelWidth;
}

constexpr Index roundUp(Index value)
{
    return roundDown(value + panelWidth - 1);
}

/// What turns a dot product into a score, beyond a plain factor.
struct Adjustment {
    float scale = 1;
    float cap = 0;
    float slope = 0;
    const float* bias = nullptr; ///< readable a panel past the last key
    bool biasByOffset = false;   ///< it goes by key − query, and not by key

    /// For the keys from `key` on, as seen from `query`.
    HWY_INLINE Vector apply(Vector products, Index query, Index key) const
    {
        Vector scores = hn::Mul(products, hn::Set(floats, cap > 0 ? scale / cap : scale));
        if (cap > 0)
            scores = hn::Mul(hn::Tanh(floats, scores), hn::Set(floats, cap));
        if (bias)
            scores = hn::Add(scores, hn::LoadU(floats, bias + (biasByOffset ? key - query : key)));
        const Vector distances = hn::Abs(hn::Iota(floats, static_cast<float>(key - query)));
        return hn::NegMulAdd(hn::Set(floats, slope), distances, scores);
    }
};

struct Peak {
    float value = hidden;
    Index first = 0; ///< where it first stands
};

/// Of equals, `one`. A NaN in `other` wins.
HWY_INLINE Peak larger(Peak one, Peak other)
{
    return other.value <= one.value ? one : other;
}

/// The row must be readable for a panel past `end`.
HWY_INLINE Peak largest(const float* row, Index begin, Index end)
{
    if (end <= begin)
        return {hidden, begin};
    // Each lane remembers in which stretch it last rose, so that only one stretch is read twice.
    constexpr Index stretch = 8 * panelWidth;
    const Vector none = hn::Set(floats, hidden);
    Vector best = none;
    auto rose = hn::Set(integers, static_cast<int>(begin));
    const auto raise = [&](Vector values, Index from) HWY_ATTR {
        rose = hn::IfThenElse(hn::RebindMask(integers, hn::Gt(values, best)),
                              hn::Set(integers, static_cast<int>(from)), rose);
        best = hn::Max(best, values);
    };
    const Index tail = begin + roundDown(end - begin);
    for (Index from = begin; from < tail; from += stretch) {
        Vector first = none;
        Vector second = none;
        HWY_UNROLL(8)
        for (Index at = from; at < from + stretch; at += panelWidth) {
            const float* values = row + std::min(at, tail - panelWidth);
            first = hn::Max(first, hn::LoadU(floats, values));
            second = hn::Max(second, hn::LoadU(floats, values + lanes));
        }
        raise(hn::Max(first, second), from);
    }
    const auto inside = [&](Index at) HWY_ATTR {
        return hn::IfThenElse(hn::FirstN(floats, std::max<Index>(end - at, 0)), hn::LoadU(floats, row + at),
                              none);
    };
    raise(hn::Max(inside(tail), inside(tail + lanes)), tail);

    const Vector top = hn::MaxOfLanes(floats, best);
    rose = hn::IfThenElse(hn::RebindMask(integers, hn::Eq(best, top)), rose,
                          hn::Set(integers, static_cast<int>(end)));
    for (Index at = hn::ReduceMin(integers, rose); at < end; at += lanes) {
        const auto equal = hn::Eq(hn::LoadU(floats, row + at), top);
        if (!hn::AllFalse(floats, equal))
            return {hn::GetLane(top), at + static_cast<Index>(hn::FindKnownFirstTrue(floats, equal))};
    }
    return {hn::GetLane(top), begin};
}

HWY_INLINE Vector constant(double value)
{
    return hn::Set(floats, static_cast<float>(value));
}

/// 2^x, for x from −127 to 127. From −126.5 down it is exactly 0.
HWY_INLINE Vector powerOfTwo(Vector x)
{
    // Adding this rounds to a whole number, and leaves it in the low bits as a float's biased exponent.
    const Vector rounder = constant(0x1.8p23 + 127);
    const Vector shifted = hn::Add(x, rounder);
    const Vector rest = hn::Sub(x, hn::Sub(shifted, rounder));
    // A near-minimax polynomial for 2^rest on ±0.5, with a relative error under 2e-7.
    Vector power = hn::MulAdd(constant(0.00132647352), rest, constant(0.00967151753));
    power = hn::MulAdd(power, rest, constant(0.0555073377));
    power = hn::MulAdd(power, rest, constant(0.24022242));
    power = hn::MulAdd(power, rest, constant(0.693146978));
    power = hn::MulAdd(power, rest, constant(1));
    return hn::Mul(power, hn::BitCast(floats, hn::ShiftLeft<23>(hn::BitCast(integers, shifted))));
}

struct RowSums {
    float weights = 0;   ///< Σ 2^x
    float exponents = 0; ///< Σ x · 2^x
};

/// Replaces each score s by 2^x, where x = (s − top) · factor ≤ 0. `begin` and `end` are whole panels.
HWY_INLINE RowSums exponentiate(float* row, Index begin, Index end, float top, float factor)
{
    Vector weights = hn::Zero(floats);
    Vector exponents = hn::Zero(floats);
    HWY_UNROLL(2)
    for (Index at = begin; at < end; at += lanes) {
        const Vector below = hn::Sub(hn::Load(floats, row + at), constant(top));
        const Vector x = hn::Max(hn::Mul(below, constant(factor)), constant(-127));
        const Vector weight = powerOfTwo(x);
        hn::Store(weight, floats, row + at);
        weights = hn::Add(weights, weight);
        exponents = hn::MulAdd(weight, x, exponents);
    }
    return {hn::ReduceSum(floats, weights), hn::ReduceSum(floats, exponents)};
}

/// sums[t] += Σ over r of shares[r] · tile[r, t + r], for 0 ≤ t < count, rounded up to four vectors.
HWY_INLINE void addDiagonals(const float* tile, Index stride, const float* shares, Index rows, float* sums,
                             Index count)
{
    constexpr Index width = 4;
    for (Index at = 0; at < count; at += width * lanes) {
        Vector totals[width];
        HWY_UNROLL(4)
        for (Vector& total : totals)
            total = hn::Zero(floats);
        for (Index row = 0; row < rows; ++row) {
            const Vector share = hn::Set(floats, shares[row]);
            const float* from = tile + row * (stride + 1) + at;
            HWY_UNROLL(4)
            for (Index part = 0; part < width; ++part)
                totals[part] = hn::MulAdd(share, hn::LoadU(floats, from + part * lanes), totals[part]);
        }
        HWY_UNROLL(4)
        for (Index part = 0; part < width; ++part) {
            float* to = sums + at + part * lanes;
            hn::StoreU(hn::Add(hn::LoadU(floats, to), totals[part]), floats, to);
        }
    }
}

} // namespace ga::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
