#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace ga {

/// Replaces `path` in one step: after a kill or on a full disk, the old file is still whole.
void writeAtomically(const std::filesystem::path& path, std::string_view bytes);
/// The same for a file too large to hold: `produce` hands its pieces to `append`.
using Append = std::function<void(std::string_view)>;
void writeAtomically(const std::filesystem::path& path, const std::function<void(const Append&)>& produce);

/// With the folders that lead to it.
void makeFolder(const std::filesystem::path& folder);

/// Twelve random hexadecimal digits, for a file name that no other program will choose.
std::string uniqueWord();
/// "TITLE-WORD.EXTENSION", with no more of the title than any file system takes.
std::string fileNameFor(std::string_view title, std::string_view word, std::string_view extension);
/// The present time in ISO 8601, UTC.
std::string timestamp();

/// All that a TextReader gives.
std::string readText(const std::filesystem::path& path, std::uint64_t limit);

/// A file of data/, which is compiled into the library.
std::string builtInData(std::string_view name);

} // namespace ga
