#pragma once

#include "core/model/engine.h"

namespace ga {

/// Takes the batch through the first `count` layers, loading each in turn. Without `withOutput` the last of
/// them stops at its scores. Progress goes to `progress`.
void runLayers(const Engine& engine, const Batch& batch, int count, bool withOutput, const Job& progress);

} // namespace ga
