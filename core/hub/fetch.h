#pragma once

#include "core/hub/hub.h"

namespace ga {

/// Makes sure that the cache has the files that are needed of a model on the Hub, and no others.
ModelLocation fetchModel(const std::string& id, const std::string& revision, Need need, const Job& job);

} // namespace ga
