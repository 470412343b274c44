#pragma once

#include "core/base/job.h"

#include <filesystem>
#include <string>
#include <vector>

namespace ga {

/// The documents of these files and folders, joined with "\n\n". A file is one document, or one a line if it
/// is JSON Lines. A folder gives all its files but the hidden ones, at any depth, in order of their paths.
std::string readDocuments(const std::vector<std::filesystem::path>& paths, const Job& job = {});

} // namespace ga
