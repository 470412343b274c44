#pragma once

#include "core/hub/cache.h"
#include "core/hub/remote.h"

#include <vector>

namespace ga {

/// Brings files into the cache in the order given, after checking that the disk has room for all of them.
/// A file gets its name only when it is whole and verified; until then its part is kept, to be resumed.
void download(RemoteModel& remote, const ModelCache& cache, const std::vector<RemoteFile>& files,
              const Job& job);

} // namespace ga
