#pragma once

#include "core/profile/profile.h"

#include <filesystem>

/// A light profile is a whole one, rounded to about a twentieth of its size. docs/formats.md describes
/// the file, and what the rounding costs.
namespace ga {

constexpr int lightFormat = 3;
constexpr std::string_view lightExtension = ".gamma-light";
/// "atlas:NAME" is the path of data/measured/NAME.gamma-light, which is compiled into the library.
constexpr std::string_view measuredScheme = "atlas:";

/// Both go by the name alone.
bool isMeasuredPath(const std::filesystem::path& path);
bool isLightPath(const std::filesystem::path& path);

/// The bytes of the file that is to be at `path`.
std::string encodeLightProfile(const Profile& profile, const std::filesystem::path& path);
/// As loadProfile(), or with `outline` as loadProfileOutline().
Profile loadLightProfile(const std::filesystem::path& path, bool outline);

} // namespace ga
