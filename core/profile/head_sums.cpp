#include "core/profile/head_sums.h"

#include "core/decay/line.h"
#include "core/profile/curves.h"

namespace ga {

FitPlan::FitPlan(const Profile& profile, Range range, Sampling sampling)
    : sampling(sampling), bins(binsOf(range))
{
    for (const Bin& bin : bins) {
        const auto [low, high] = bin.distances;
        whole.push_back((low == 1 || binOf(low - 1) != bin.index) &&
                        (high == profile.distances() - 1 || binOf(high + 1) != bin.index));
    }
    for (int distance = 0; sampling == Sampling::EveryDistance && distance <= range.high; ++distance)
        logDistances.push_back(std::log(distance));
}

HeadSums::HeadSums(const Profile& profile, const std::vector<Bin>& bins, int layer, int head)
    : m_curve(headSlice(profile, profile.layers[layer].pairs, head)), m_encoder(profile.model.encoder),
      m_sums(profile.bins()), m_totalWeight(weightAt(0))
{
    for (const Bin& bin : bins) {
        m_sums[bin.index] = sumOver(bin.distances);
        m_totalWeight += m_sums[bin.index].weight;
    }
    const LayerCurves& curves = profile.layers[layer];
    const Fit anchored = fitPoints(anchoredCurve(profile, headSlice(profile, curves.anchored, head)));
    m_result = {.layer = layer,
                .head = head,
                .anchored = static_cast<const PowerLaw&>(anchored),
                .sinkMass = curves.sinkMass[head],
                .peakDistance = curves.peakDistance[head],
                .entropy = curves.entropy[head]};
    if (m_totalWeight > 0)
        describeDistances();
}

HeadResult HeadSums::fit(const FitPlan& plan, Curve* points) const
{
    const bool binned = plan.sampling == Sampling::Binned;
    std::vector<double> x;
    std::vector<double> y;
    x.reserve(binned ? plan.bins.size() : plan.logDistances.size());
    y.reserve(x.capacity());
    const auto add = [&](double logDistance, double attention) {
        if (attention <= attentionFloor)
            return;
        x.push_back(logDistance);
        y.push_back(std::log(attention));
        if (points)
            points->push_back({std::exp(logDistance), attention});
    };

    double tailWeight = 0;
    for (std::size_t i = 0; i < plan.bins.size(); ++i) {
        const Bin& bin = plan.bins[i];
        const Sum sum = plan.whole[i] ? m_sums[bin.index] : sumOver(bin.distances);
        tailWeight += sum.weight;
        if (binned)
            add(bin.logDistance, sum.attention / bin.size());
        for (int distance = bin.distances.low; !binned && distance <= bin.distances.high; ++distance)
            add(plan.logDistances[distance], m_curve[distance]);
    }

    HeadResult result = m_result;
    result.pairs = fitLine(x, y, minimumBins);
    result.tailMass = m_totalWeight > 0 ? tailWeight / m_totalWeight : noValue;
    return result;
}

double HeadSums::weightAt(int distance) const
{
    const int directions = m_encoder && distance > 0 ? 2 : 1;
    return static_cast<double>(m_curve.size() - distance) * directions * m_curve[distance];
}

HeadSums::Sum HeadSums::sumOver(Range distances) const
{
    Sum sum;
    for (int distance = distances.low; distance <= distances.high; ++distance) {
        sum.attention += m_curve[distance];
        sum.weight += weightAt(distance);
    }
    return sum;
}

void HeadSums::describeDistances()
{
    double moment = 0;
    double held = 0;
    for (int distance = 0; distance < std::ssize(m_curve); ++distance) {
        if (held < 0.9 * m_totalWeight)
            m_result.span90 = distance;
        const double weight = weightAt(distance);
        held += weight;
        moment += weight * distance;
    }
    m_result.meanDistance = moment / m_totalWeight;
}

} // namespace ga
