#pragma once

#include "core/io/audience.h"
#include "core/profile/profile.h"

#include <filesystem>

/// docs/formats.md describes the file.
namespace ga {

constexpr int profileFormat = 3;
constexpr std::string_view profileExtension = ".safetensors";

/// Writes a finished profile in one step. A name that ends in ".gamma-light" makes it a light one.
void saveProfile(const Profile& profile, const std::filesystem::path& path,
                 Audience audience = Audience::Anyone);
/// What a file for anyone holds of it.
Profile shareable(Profile profile);

/// About how large the file of such a profile is.
std::uint64_t profileBytes(const ModelFacts& model, InputShape shape);

/// Goes by the header alone, and never fails.
bool isProfile(const std::filesystem::path& path);

/// Reads a profile, whole or light, and checks all of it, so that whatever is returned can be analysed. Those
/// that come with the program have paths such as "atlas:gpt2-text".
Profile loadProfile(const std::filesystem::path& path);

/// Checks the header and the checksum, and keeps the facts, the sinks, `sequencePairs` and each layer's
/// `anchored` values alone.
Profile loadProfileOutline(const std::filesystem::path& path);

} // namespace ga
