#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

/// A run may take hours, so its result must not be lost for want of a place.
namespace ga {

/// Fails, with the system's own cause, unless a file of `bytes` can be made in the folder. It tries.
void checkRoom(const std::filesystem::path& folder, std::uint64_t bytes);

/// For a result that could not be saved where it belongs: has `save` write it to the working folder, or else
/// the home or the temporary one. Returns a sentence on where it is, or that it is lost.
std::string rescue(std::string_view title, std::string_view extension,
                   const std::function<void(const std::filesystem::path&)>& save);

} // namespace ga
