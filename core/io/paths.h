#pragma once

#include "core/base/json_fwd.h"

#include <filesystem>
#include <string>
#include <string_view>

/// The user's folders say who they are and what they work on, so what is passed on names none.
namespace ga {

/// The last `count` names of a path, however it is spelled.
std::string lastPartsOf(const std::filesystem::path& path, int count);

/// Cuts every absolute path in a text down to its last part.
std::string withPathsCut(std::string_view text);
/// The same for every text in a value.
void cutPaths(json::value& value);
/// The same for a model's config, which also loses the name that its trainer knew the model by.
json::value configWithoutPaths(json::value config);

} // namespace ga
