#include "core/experiments/common/statistics.h"

#include <algorithm>

namespace ga {

std::vector<LogitRequest> nextTokenRequests(std::span<const std::int32_t> ids)
{
    std::vector<LogitRequest> requests;
    for (int position = 0; position + 1 < std::ssize(ids); ++position)
        requests.push_back({position, {ids[position + 1]}});
    return requests;
}

std::vector<Sequence> lossSequences(const Input& input)
{
    std::vector<Sequence> sequences;
    for (std::size_t first = 0; first < input.ids.size(); first += input.length) {
        const auto ids = std::span(input.ids).subspan(first, input.length);
        sequences.push_back({ids, {}, nextTokenRequests(ids)});
    }
    return sequences;
}

double logProbability(const NextToken& answer)
{
    return answer.logits[0] - answer.logNormaliser;
}

std::vector<double> sequenceLosses(const NextTokens& nextTokens)
{
    std::vector<double> losses;
    for (const std::vector<NextToken>& answers : nextTokens) {
        double sum = 0;
        for (const NextToken& answer : answers)
            sum -= logProbability(answer);
        losses.push_back(sum / static_cast<double>(answers.size()));
    }
    return losses;
}

Interval wilsonInterval(double share, int count)
{
    constexpr double z = 1.959963984540054;
    const double prior = z * z / count;
    const double centre = (share + prior / 2) / (1 + prior);
    const double half = z * std::sqrt((share * (1 - share) + prior / 4) / count) / (1 + prior);
    // Rounding must not leave a share of 0 or 1 outside its own interval.
    return {std::clamp(centre - half, 0.0, share), std::clamp(centre + half, share, 1.0)};
}

Effect effectOf(std::span<const double> before, std::span<const double> after)
{
    std::vector<double> changes(before.size());
    std::ranges::transform(after, before, changes.begin(), std::minus());
    return {meanOf(changes), meanInterval(changes)};
}

} // namespace ga
