#pragma once

#include "core/model/engine.h"

namespace ga {

/// Fills the batch's hidden states from its token ids. Only the rows in use are read from each table.
void embed(const Engine& engine, const Batch& batch);

} // namespace ga
