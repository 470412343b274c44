#include "core/profile/loss_check.h"

#include <algorithm>
#include <cmath>

namespace ga {

std::vector<LogitRequest> lossRequests(std::span<const std::int32_t> ids)
{
    const std::int64_t positions = std::ssize(ids) - 1;
    const std::int64_t count = std::min<std::int64_t>(lossSample, positions);
    std::vector<LogitRequest> requests;
    for (std::int64_t index = 1; index <= count; ++index) {
        const auto position = static_cast<int>(index * positions / count) - 1;
        requests.push_back({position, {ids[position + 1]}});
    }
    return requests;
}

LossCheck lossOf(std::span<const NextToken> answers)
{
    LossCheck loss{.tokens = static_cast<int>(answers.size())};
    for (const NextToken& answer : answers)
        loss.nats += (answer.logNormaliser - answer.logits[0]) / loss.tokens;
    return loss;
}

double guessingLoss(const ModelFacts& model)
{
    return std::log(model.vocabulary);
}

bool isGuessing(const Profile& profile)
{
    // Knowing only how common each token is gives about 0.7 of the loss of guessing.
    constexpr double near = 0.8;
    return profile.input.kind == InputKind::Text && profile.loss &&
           profile.loss->nats > near * guessingLoss(profile.model);
}

} // namespace ga
