#include "core/base/error.h"
#include "core/experiments/diff/report.h"

#include <cmath>

namespace ga {

Field diffField(const DiffResult& result, Measure measure)
{
    if (result.diff.heads.empty())
        fail("the heads of {} and {} cannot be matched, as the models differ in shape.", result.a.name,
             result.b.name);
    const Quantity quantity{
        .name = shiftName(measure) + ", B − A", .decimals = shiftDecimals(measure), .centre = 0};
    return fieldOfHeads(quantity, result.diff.layers, result.diff.heads, [measure](const HeadDiff& head) {
        const Shift& shift = head.shifts[measure];
        return FieldCell{shift.withinRounding() ? 0 : shift.delta()};
    });
}

Field movedField(const DiffResult& result)
{
    if (!result.diff.hasMovement())
        fail("this diff does not have what moved, which takes both models and the same tokens. Run it on the "
             "models.");
    const Quantity quantity{"moved", "Attention moved",
                            "The share of a head's attention that went to other tokens.", 3};
    return fieldOfHeads(quantity, result.diff.layers, result.diff.heads,
                        [](const HeadDiff& head) { return FieldCell{head.moved}; });
}

double diffReach(const Diff& diff, Measure measure)
{
    const auto counts = [&](const HeadDiff& head) { return !head.doubtful || !quantityOf(measure).curve; };
    const bool any = std::ranges::any_of(
        diff.heads, [&](const HeadDiff& head) { return counts(head) && head.shifts[measure].changed(); });
    double reach = std::pow(10.0, 1 - shiftDecimals(measure));
    for (const HeadDiff& head : diff.heads) {
        if (const Shift& shift = head.shifts[measure]; counts(head) && (!any || shift.changed()))
            reach = std::fmax(reach, std::abs(shift.delta()));
    }
    return reach;
}

} // namespace ga
