#include "core/experiments/statistics.h"

#include "core/base/random.h"
#include "core/decay/quantiles.h"

#include <algorithm>
#include <numeric>

namespace ga {

std::vector<Question> nextTokenQuestions(std::span<const std::int32_t> ids)
{
    std::vector<Question> questions;
    for (int position = 0; position + 1 < std::ssize(ids); ++position)
        questions.push_back({position, {ids[position + 1]}});
    return questions;
}

double logProbability(const NextToken& answer)
{
    return answer.logits[0] - answer.logNormaliser;
}

std::vector<double> sequenceLosses(const Predictions& predictions)
{
    std::vector<double> losses;
    for (const std::vector<NextToken>& answers : predictions) {
        double sum = 0;
        for (const NextToken& answer : answers)
            sum -= logProbability(answer);
        losses.push_back(sum / static_cast<double>(answers.size()));
    }
    return losses;
}

double meanOf(std::span<const double> values)
{
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Interval meanInterval(std::span<const double> values, std::uint64_t seed)
{
    constexpr int resamples = 2000;
    const auto count = static_cast<int>(values.size());
    if (count < 2)
        return {};
    Random random(seed);
    std::vector<double> means(resamples);
    for (double& mean : means) {
        for (int draw = 0; draw < count; ++draw)
            mean += values[random.below(count)] / count;
    }
    return {quantile(means, 0.025), quantile(means, 0.975)};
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

} // namespace ga
