#pragma once

#include "core/profile/profile.h"

#include <span>

/// The further sinks of a profile, as a result of their own.
namespace ga {

/// "all" or "first".
std::string_view nameOf(Sinks sinks);

/// The sinks of one layer, by the model's own number for it.
std::span<const FoundSink> sinksIn(const Profile& profile, int layer);
/// By sequence: their positions in that layer.
std::vector<std::vector<int>> sinkKeysIn(const Profile& profile, int layer);

/// All the sinks that are one token.
struct SinkToken {
    std::int32_t id = 0;
    std::string text;        ///< empty if the model has no tokenizer, and for all but the heaviest few
    double mass = 0;         ///< their share of all attention in the model
    int places = 0;          ///< the positions, in all sequences, where it is a sink in any layer
    std::vector<int> layers; ///< in order
};

/// The heaviest first.
std::vector<SinkToken> sinkTokensOf(const Profile& profile);

/// Fails unless the two keep the same sinks apart.
void checkSameSinks(const Profile& one, const Profile& other);

/// As a file keeps them: for each its layer, sequence and position, and its mass in millionths.
constexpr int storedSinkColumns = 4;
std::vector<std::int32_t> storedSinks(const Profile& profile);
/// Gives the profile those sinks. False if they cannot be its own.
bool restoreSinks(Profile& profile, std::span<const std::int32_t> stored);

} // namespace ga
