#include "core/model/cpu/activation.h"

#include "core/attention/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/model/cpu/activation.cpp"
#include <hwy/foreach_target.h>

#include "core/model/cpu/activation-inl.h"

#include <hwy/contrib/algo/transform-inl.h>

HWY_BEFORE_NAMESPACE();
namespace ga::HWY_NAMESPACE {

void activateRow(float* values, int count, Activation activation)
{
    hn::Transform(floats, values, count, [=](Floats, Vector x) HWY_ATTR { return activated(x, activation); });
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
