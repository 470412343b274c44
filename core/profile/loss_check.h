#pragma once

#include "core/model/pass.h"
#include "core/profile/profile.h"

/// Every run checks that the model can read its input, by its loss on a sample.
namespace ga {

/// At evenly spaced positions of one sequence, for the token that follows each.
std::vector<LogitRequest> lossRequests(std::span<const std::int32_t> ids);
LossCheck lossOf(std::span<const NextToken> answers);

/// The loss of a model that gives every token the same chance.
double guessingLoss(const ModelFacts& model);
/// Whether the input is text, and the loss so near that of guessing that γ says nothing of a trained model.
bool isGuessing(const Profile& profile);

} // namespace ga
