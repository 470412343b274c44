#include "core/experiments/series/report.h"

namespace ga {

Field seriesField(const SeriesResult& result, std::size_t point)
{
    const SeriesPoint& shown = result.points[point];
    Field field =
        fieldOfHeads(quantityOf(Measure::Gamma), result.layers, result.heads, [&](const HeadId& id) {
            const HeadAtStep& head = shown.heads[&id - result.heads.data()];
            return FieldCell{.value = head.gamma,
                             .r2 = head.r2,
                             .thinTail = head.thinTail,
                             .role = head.induction >= roleThreshold ? Role::Induction : Role::None,
                             .staysNear = head.thinTail && head.gamma < farLookingGamma};
        });
    field.range = shown.pairs.fit.range;
    return field;
}

bool suitsLogAxis(const SeriesResult& result)
{
    const std::vector<SeriesPoint>& points = result.points;
    // Half of them lie in the first quarter of the run, or a twentieth within its first hundredth.
    return points.size() >= 5 &&
           (points[points.size() / 2].step * 4 <= points.back().step ||
            points[std::max<std::size_t>(2, points.size() / 20)].step * 100 <= points.back().step);
}

} // namespace ga
