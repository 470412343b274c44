#pragma once

#include "core/base/job.h"
#include "core/checkpoint/checkpoint.h"

namespace ga {

/// Fails, asking for a choice, unless every other set of weights in the folder is a copy of `chosen`, which
/// starts at the file `first`. A copy may be rounded, as model.fp16.safetensors is.
void checkOnlyOneModel(const std::filesystem::path& folder, const std::string& first,
                       const Checkpoint& chosen, const Job& job);

} // namespace ga
