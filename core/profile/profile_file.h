#pragma once

#include "core/profile/profile.h"

#include <filesystem>

/// docs/profile-format.md describes the file.
namespace ga {

constexpr int profileFormat = 1;
constexpr std::string_view profileExtension = ".safetensors";

/// Writes a finished profile in one step.
void saveProfile(const Profile& profile, const std::filesystem::path& path);

/// Reads a profile and checks all of it, so that whatever is returned can be analysed.
Profile loadProfile(const std::filesystem::path& path);

/// For lists: checks the header, and reads the facts and each layer's `anchored` values alone.
Profile loadProfileOutline(const std::filesystem::path& path);

} // namespace ga
