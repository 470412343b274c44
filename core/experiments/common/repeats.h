#pragma once

#include "core/profile/pipeline.h"

#include <array>

/// Where heads look on a start token followed by a run of random tokens, twice.
namespace ga {

class ModelSource;

/// The least score that earns a head its role, unless the user sets another.
constexpr double roleThreshold = 0.3;

/// A head's mean weight on the previous token, on the earlier copy of its own, and on what followed that
/// copy.
using RepeatScores = std::array<double, 3>;

InputShape repeatsFor(const ModelFacts& model);
Input repeatedTokens(const ModelFacts& model, ModelSource& source, std::uint64_t seed, const Job& job);
/// Of the attention layers' heads, in order. It takes the request's engine and seed.
std::vector<RepeatScores> scoreRepeats(ModelSource& source, const ProfileRequest& request, const Job& job);

} // namespace ga
