#include "core/model/pass.h"

namespace ga {

Intervention uniformWindow(const ModelFacts& model, int window, bool keepFirst)
{
    Intervention intervention{.keptFirst = keepFirst ? 1 : 0};
    for (const LayerFacts& layer : model.layerFacts)
        intervention.windows.emplace_back(layer.kvHeads, window);
    return intervention;
}

} // namespace ga
