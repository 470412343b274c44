#pragma once

#include "core/base/job.h"
#include "core/checkpoint/adapter/settings.h"
#include "core/checkpoint/checkpoint.h"
#include "core/model/architecture.h"

/// Finds the place of each of a PEFT adapter's tensors in its base, however the two spell their names.
namespace ga {

/// The rows of the embedding that the adapter brings, if it does. Training may have added tokens.
std::optional<std::int64_t> vocabularyOf(const Checkpoint& adapter, const Architecture& base);

/// The base's tensors under their plain names, with the adapter's merged into them or put in their place.
Checkpoint withAdapter(const Checkpoint& stored, const Architecture& base, const Checkpoint& adapter,
                       const AdapterSettings& settings, std::vector<std::string>& notes);

/// Whether the weights hold the adapter's update already. Nothing if that cannot be told. `original` may have
/// the weights that it was trained on, and then settles it.
std::optional<bool> isMergedInto(const Checkpoint& stored, const Checkpoint& original,
                                 const Architecture& base, const Checkpoint& adapter,
                                 const AdapterSettings& settings, const Job& job);

} // namespace ga
