#include "core/model/facts.h"

#include "core/base/format.h"

#include <algorithm>

namespace ga {

std::string_view nameOf(Mixer mixer)
{
    constexpr std::string_view names[] = {"attention", "recurrence", "convolution", "feed-forward"};
    return names[static_cast<int>(mixer)];
}

ModelFacts withAlikeLayers(ModelFacts model)
{
    model.layerFacts.assign(model.layers, {Mixer::Attention, model.heads, model.kvHeads, model.headSize});
    return model;
}

int widestWindow(const ModelFacts& model)
{
    int widest = 0;
    for (const LayerFacts& layer : model.layerFacts)
        widest = std::max(widest, layer.window);
    return widest;
}

std::vector<AttentionLayer> attentionLayers(const ModelFacts& model)
{
    std::vector<AttentionLayer> layers;
    for (int number = 0; number < model.layers; ++number) {
        if (const LayerFacts& layer = model.layerFacts[number]; layer.mixer == Mixer::Attention)
            layers.push_back({number, layer.heads, layer.kvHeads, layer.headSize, layer.window, layer.chunked,
                              layer.keysFrom < 0 ? number : layer.keysFrom,
                              layer.latentSize > 0 ? layer.latentSize : layer.headSize + layer.outputSize()});
    }
    return layers;
}

int headCount(const ModelFacts& model)
{
    int count = 0;
    for (const AttentionLayer& layer : attentionLayers(model))
        count += layer.heads;
    return count;
}

bool hasLearnedSinks(const ModelFacts& model)
{
    return std::ranges::any_of(model.layerFacts, &LayerFacts::learnedSink);
}

bool layersAreAlike(const ModelFacts& model)
{
    return headCount(model) == model.layers * model.heads;
}

std::vector<int> headsByLayer(const ModelFacts& model)
{
    if (layersAreAlike(model))
        return {};
    std::vector<int> heads(model.layerFacts.size());
    std::ranges::transform(model.layerFacts, heads.begin(), &LayerFacts::heads);
    return heads;
}

std::string describeLayers(const ModelFacts& model)
{
    if (layersAreAlike(model))
        return counted(model.layers, "layer") + " × " + counted(model.heads, "head");
    return formatted("{}, {} with attention, {} in all", counted(model.layers, "layer"),
                     attentionLayers(model).size(), counted(headCount(model), "head"));
}

} // namespace ga
