#include "core/model/cpu/activation.h"

#include "core/attention/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/model/cpu/activation.cpp"
#include <hwy/foreach_target.h>

#include "core/attention/cpu/vectors-inl.h"

#include <hwy/contrib/algo/transform-inl.h>

HWY_BEFORE_NAMESPACE();
namespace ga::HWY_NAMESPACE {

/// e^(−x). It is held within 2^±60: further out an activation is x or 0, and would only turn denormal.
HWY_INLINE Vector decayed(Vector x)
{
    return powerOfTwo(hn::Clamp(hn::Mul(x, constant(-std::numbers::log2e)), constant(-60), constant(60)));
}

HWY_INLINE Vector timesSigmoid(Vector x, Vector argument)
{
    return hn::Div(x, hn::Add(constant(1), decayed(argument)));
}

/// (1 + tanh u) / 2 is the sigmoid of 2u, and here u = √(2/π) (x + 0.044715 x³).
HWY_INLINE Vector tanhGelu(Vector x)
{
    constexpr double slope = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    return timesSigmoid(x,
                        hn::Mul(x, hn::MulAdd(hn::Mul(x, x), constant(slope * 0.044715), constant(slope))));
}

/// max(x, 0) − |x| erfc(|x| / √2) / 2, by Abramowitz and Stegun's formula 7.1.26, which is good to 1.5e-7.
HWY_INLINE Vector gelu(Vector x)
{
    const Vector size = hn::Abs(x);
    const Vector t =
        hn::Div(constant(1), hn::MulAdd(size, constant(0.3275911 / std::numbers::sqrt2), constant(1)));
    Vector series = hn::MulAdd(constant(1.061405429 / 2), t, constant(-1.453152027 / 2));
    series = hn::MulAdd(series, t, constant(1.421413741 / 2));
    series = hn::MulAdd(series, t, constant(-0.284496736 / 2));
    series = hn::MulAdd(series, t, constant(0.254829592 / 2));
    const Vector tail = hn::Mul(hn::Mul(series, t), decayed(hn::Mul(hn::Mul(x, x), constant(0.5))));
    return hn::NegMulAdd(size, tail, hn::ZeroIfNegative(x));
}

void activateRow(float* values, int count, Activation activation)
{
    if (activation == Activation::Relu)
        hn::Transform(floats, values, count, [](Floats, Vector x) HWY_ATTR { return hn::ZeroIfNegative(x); });
    else if (activation == Activation::Silu)
        hn::Transform(floats, values, count, [](Floats, Vector x) HWY_ATTR { return timesSigmoid(x, x); });
    else if (activation == Activation::Gelu)
        hn::Transform(floats, values, count, [](Floats, Vector x) HWY_ATTR { return gelu(x); });
    else
        hn::Transform(floats, values, count, [](Floats, Vector x) HWY_ATTR { return tanhGelu(x); });
}

} // namespace ga::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ga {

HWY_EXPORT(activateRow);

void activate(const Matrix& values, Activation activation)
{
    if (activation == Activation::None)
        return;
#pragma omp parallel for
    for (int row = 0; row < values.rows; ++row)
        HWY_DYNAMIC_DISPATCH(activateRow)(values.row(row), values.columns, activation);
}

} // namespace ga
#endif
