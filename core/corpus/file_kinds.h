#pragma once

#include <filesystem>
#include <string>
#include <string_view>

/// What kind of file a user has given as text.
namespace ga {

/// In lower case, and under that of any compression.
std::string endingOf(const std::filesystem::path& path);

/// By its first bytes, and then by its name.
enum class Container { Text, Parquet, Arrow };
Container containerOf(const std::filesystem::path& path);

/// Names a format that is not read, with the way to convert it. Empty for any other. It completes "this is
/// …".
std::string foreignFormat(const std::filesystem::path& path);

/// Whether a line is a comment or a Markdown fence, as people leave around JSON.
bool isRemark(std::string_view line);
/// From the start of the JSON that a text holds after a few remarks. Empty if it holds none.
std::string_view jsonIn(std::string_view text);

} // namespace ga
