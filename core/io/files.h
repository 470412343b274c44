#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace ga {

/// Replaces `path` in one step: after a kill or on a full disk, the old file is still whole.
void writeAtomically(const std::filesystem::path& path, std::string_view bytes);

/// A text file as UTF-8 with "\n" line ends. It is UTF-8 unless a byte-order mark says otherwise.
std::string readText(const std::filesystem::path& path, std::uint64_t limit);

/// A file of data/, which is compiled into the library.
std::string builtInData(std::string_view name);

} // namespace ga
