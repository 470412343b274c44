#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

/// What the user's cache remembers between runs, for its owner alone. Any of it may be deleted.
namespace ga {

/// The file for a key, in the cache's folder of that `kind`.
std::filesystem::path memoFile(std::string_view kind, std::string_view key);

/// Nothing if it is not there, or is damaged.
std::optional<std::string> recall(std::string_view kind, std::string_view key);
/// Does nothing if the cache cannot be written.
void remember(std::string_view kind, std::string_view key, std::string_view value);

} // namespace ga
