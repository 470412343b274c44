#pragma once

#include "core/base/file.h"

#include <map>

namespace ga {

struct ZipEntry {
    std::uint64_t offset = 0; ///< of its bytes in the archive
    std::uint64_t size = 0;
};

/// Where each file of a zip archive lies, so that it can be read in place. Fails if one is compressed.
std::map<std::string, ZipEntry> listZip(const ByteSource& file);

} // namespace ga
