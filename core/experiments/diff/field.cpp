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

double diffReach(const Diff& diff, Measure measure)
{
    const bool any = diff.changedHeads(measure) > 0;
    double reach = std::pow(10.0, 1 - shiftDecimals(measure));
    for (const HeadDiff& head : diff.heads) {
        if (const Shift& shift = head.shifts[measure]; !any || shift.changed())
            reach = std::fmax(reach, std::abs(shift.delta()));
    }
    return reach;
}

} // namespace ga
