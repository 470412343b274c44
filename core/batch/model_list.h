#pragma once

#include "core/hub/hub.h"

namespace ga {

/// Reads one model a line, or a table with a "model" column; docs/formats.md has the details. Folders come
/// back as absolute paths, and a model that is listed twice comes back once. Fails if there is none.
std::vector<ModelReference> readModelList(const std::filesystem::path& path);

} // namespace ga
