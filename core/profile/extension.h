#pragma once

#include "core/profile/pipeline.h"

/// More sequences for a saved profile.
namespace ga {

class ModelSource;

/// Why a profile cannot be extended; empty if it can.
std::string obstacleToExtending(const Profile& profile, const std::filesystem::path& file);

/// The total if none is asked for: the open protocol's 16, or else twice as many.
int usualExtension(const Input& input);

/// The request that takes it to the total that `asked` has. What `asked`
/// leaves at its default, the model too, is as the profile was made.
ProfileRequest extensionOf(const std::filesystem::path& file, const ProfileRequest& asked = {});

/// Fails unless `earlier` is what the run that `outline` describes would give on its first sequences.
void checkExtension(const Profile& earlier, const Profile& outline, ModelSource& source, const Job& job);

} // namespace ga
