#pragma once

#include "core/checkpoint/checkpoint.h"
#include "core/model/architecture.h"

namespace ga {

/// The tensors under the names that `architecture` uses, however this checkpoint spells them: without the
/// base model's prefix, with one tensor for each expert's matrix, and with the output matrix as "lm_head".
/// Buffers and the tensors of other towers are left out.
Checkpoint withPlainNames(const Checkpoint& stored, const Architecture& architecture);

/// "layers.3." and the like.
std::string layerScope(const Architecture& architecture, int layer);

/// One expert's share of a layer with experts, and the map that scores them.
Mlp expertMlp(const Layer& layer, int expert);
Projection routerOf(const Layer& layer);

} // namespace ga
