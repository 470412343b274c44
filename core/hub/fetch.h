#pragma once

#include "core/hub/hub.h"

namespace ga {

struct Pin {
    ModelLocation location;
    bool hubAnswered = true; ///< if not, the cache has all that is needed, and the Hub is left alone
};

/// Finds the commit that a revision names, and brings its config into the cache. If the Hub cannot say, the
/// cached commit serves, provided that it has what the caller is going to `need`.
Pin pinCommit(const std::string& id, const std::string& revision, Need need, const Job& job);

/// Brings the files that are needed of that commit into the cache, and no others. `revision` is not looked up
/// again, so a branch that has moved meanwhile changes nothing.
void fetchPinned(const Pin& pin, const std::string& revision, Need need, const Job& job);

} // namespace ga
