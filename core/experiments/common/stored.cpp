#include "core/experiments/common/stored.h"

#include "core/base/format.h"
#include "core/profile/profile_metadata.h"

#include <QByteArray>

#include <algorithm>

namespace ga::stored {

double within(const JsonView& view, double low, double high)
{
    if (view.finite() < low || view.finite() > high)
        view.reject(formatted("must be from {} to {}", low, high));
    return view.finite();
}

double optionalNumber(const JsonView& view)
{
    return view ? within(view) : noValue;
}

double share(const JsonView& view)
{
    return std::min(within(view, 0, 1.001), 1.0);
}

std::vector<JsonView> itemsOf(const JsonView& list, std::size_t least, std::size_t most)
{
    if (list.array().size() < least || list.array().size() > most)
        list.reject(least == most ? formatted("must have {} entries", least)
                                  : formatted("must have {} to {} entries", least, most));
    return list.items();
}

Interval intervalFrom(const JsonView& pair)
{
    if (!pair)
        return {};
    const std::vector<JsonView> ends = itemsOf(pair, 2, 2);
    return {within(ends[0]), within(ends[1])};
}

Range distancesFrom(const JsonView& pair)
{
    itemsOf(pair, 2, 2);
    return *rangeFrom(pair);
}

Decay decayFrom(const JsonView& view, CurveKind kind)
{
    Decay decay{.kind = kind,
                .uniformGamma = optionalNumber(view["uniform_gamma"]),
                .ci = intervalFrom(view["ci"]),
                .ciFit = intervalFrom(view["ci_fit"])};
    decay.fit.gamma = optionalNumber(view["gamma"]);
    decay.fit.r2 = optionalNumber(view["r2"]);
    decay.fit.deltaR2 = optionalNumber(view["delta_r2"]);
    decay.graded = !view["grade"].exists() || view["grade"] || std::isnan(decay.fit.r2);
    decay.fit.range = distancesFrom(view["range"]);
    return decay;
}

double rounded(double value, int digits)
{
    return std::isfinite(value) ? QByteArray::number(value, 'g', digits).toDouble() : noValue;
}

} // namespace ga::stored
