#include "core/decay/decay.h"

#include "core/decay/uniform.h"

namespace ga {

std::string_view nameOf(CurveKind kind)
{
    return kind == CurveKind::Pairs ? "pairs" : "anchored";
}

std::string_view gradeName(double r2, bool graded)
{
    return graded ? nameOf(gradeOf(r2)) : "no grade";
}

ShownInterval shownInterval(Interval ci, Interval ciFit)
{
    return ci.valid() ? ShownInterval{ci, "sequences"} : ShownInterval{ciFit, "fitted points"};
}

Phase phaseOf(const Decay& decay)
{
    return phaseOf(decay.fit.gamma, shownInterval(decay.ci, decay.ciFit).ends);
}

Decay anchoredDecay(const Curve& curve, int anchorWidth, std::span<const int> windows, Range range)
{
    Decay decay{.kind = CurveKind::Anchored, .fit = fitPoints(curve, range)};
    for (const CurvePoint& point : curve) {
        if (point.attention > attentionFloor)
            decay.curve.push_back(point);
        const double even = uniformAnchored(static_cast<int>(point.distance), anchorWidth, windows);
        if (even > attentionFloor)
            decay.uniform.push_back({point.distance, even});
    }
    decay.uniformGamma = fitPoints(decay.uniform, range).gamma;
    return decay;
}

} // namespace ga
