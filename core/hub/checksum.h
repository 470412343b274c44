#pragma once

#include "core/hub/remote.h"

namespace ga {

/// Whether the bytes that are on disk at `path` are the file that the Hub described. With an etag that is no
/// checksum of ours, as a mirror's may be, only the size tells.
bool matchesChecksum(const std::filesystem::path& path, const RemoteFile& file, const Job& job);

} // namespace ga
