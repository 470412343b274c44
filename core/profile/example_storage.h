#pragma once

#include "core/profile/profile.h"

/// A profile's examples and their text as whole numbers, for both kinds of file. docs/formats.md has the
/// layout.
namespace ga {

constexpr std::int64_t storedExampleColumns = 7;

std::vector<std::int32_t> storedExamples(const Profile& profile);
std::vector<std::int32_t> storedExcerpts(const Profile& profile);
/// False if a value is impossible. The profile must have its layers.
bool restoreExamples(Profile& profile, std::span<const std::int32_t> stored);
bool restoreExcerpts(Profile& profile, std::span<const std::int32_t> stored);

} // namespace ga
