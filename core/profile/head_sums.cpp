#include "core/profile/head_sums.h"

#include "core/profile/curves.h"
#include "core/profile/parts.h"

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

HeadSums::HeadSums(const Profile& profile, const FitPlan& all, const AttentionLayer& layer,
                   const LayerCurves& curves, int head)
    : m_curve(headSlice(layer, curves.pairs, head)), m_encoder(profile.model.encoder), m_sums(profile.bins()),
      m_totalWeight(weightAt(0))
{
    for (const Bin& bin : all.bins) {
        m_sums[bin.index] = sumOver(bin.distances, all);
        m_totalWeight += m_sums[bin.index].weight;
    }
    const Fit anchored = fitPoints(anchoredCurve(profile, headSlice(layer, curves.anchored, head)));
    m_result = {.layer = layer.number,
                .head = head,
                .anchored = static_cast<const PowerLaw&>(anchored),
                .sinkMass = curves.sinkMass[head],
                .peakDistance = curves.peakDistance[head],
                .entropy = curves.entropy[head]};
    if (!curves.lastTokenMass.empty())
        m_result.lastTokenMass = curves.lastTokenMass[head];
    if (!curves.learnedSinkMass.empty())
        m_result.learnedSinkMass = curves.learnedSinkMass[head];
    if (!curves.furtherSinkMass.empty())
        m_result.furtherSinkMass = curves.furtherSinkMass[head];
    if (!curves.roleScores.empty())
        std::ranges::copy(headSlice(layer, curves.roleScores, head), m_result.roleScores.begin());
    if (hasSides(curves)) {
        m_result.previousToken = headSlice(layer, curves.leftPairs, head)[1];
        m_result.nextToken = headSlice(layer, curves.rightPairs, head)[1];
    }
    if (m_totalWeight > 0)
        describeDistances();
}

HeadResult HeadSums::fit(const FitPlan& plan, Curve* points) const
{
    const bool binned = plan.sampling == Sampling::Binned;
    Moments logs;
    double tailWeight = 0;
    for (std::size_t i = 0; i < plan.bins.size(); ++i) {
        const Bin& bin = plan.bins[i];
        const Sum sum = plan.whole[i] ? m_sums[bin.index] : sumOver(bin.distances, plan);
        tailWeight += sum.weight;
        if (!binned) {
            logs += sum.logs;
        } else if (const double mean = sum.attention / bin.size(); mean > attentionFloor) {
            logs += {1, bin.logDistance, std::log(mean)};
            if (points)
                points->push_back({std::exp(bin.logDistance), mean});
        }
        for (int distance = bin.distances.low; points && !binned && distance <= bin.distances.high;
             ++distance) {
            if (m_curve[distance] > attentionFloor)
                points->push_back({static_cast<double>(distance), m_curve[distance]});
        }
    }

    HeadResult result = m_result;
    result.pairs = fitLine(logs, minimumBins);
    result.tailMass = m_totalWeight > 0 ? tailWeight / m_totalWeight : noValue;
    return result;
}

double HeadSums::weightAt(int distance) const
{
    const int directions = m_encoder && distance > 0 ? 2 : 1;
    return static_cast<double>(m_curve.size() - distance) * directions * m_curve[distance];
}

HeadSums::Sum HeadSums::sumOver(Range distances, const FitPlan& plan) const
{
    Sum sum;
    for (int distance = distances.low; distance <= distances.high; ++distance) {
        const double attention = m_curve[distance];
        sum.attention += attention;
        sum.weight += weightAt(distance);
        if (plan.sampling == Sampling::EveryDistance && attention > attentionFloor)
            sum.logs += {1, plan.logDistances[distance], std::log(attention)};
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
