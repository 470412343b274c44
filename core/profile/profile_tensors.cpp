#include "core/profile/profile_tensors.h"

#include "core/base/format.h"

#include <algorithm>
#include <numeric>

namespace ga {

std::int64_t LayerTensor::perLayer() const
{
    return std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies()) / count;
}

std::vector<LayerTensor> layerTensorsOf(const Profile& profile)
{
    const std::int64_t sequences = profile.input.sequences;
    const std::int64_t anchors = std::ssize(profile.anchors().distances);
    const auto length = static_cast<float>(profile.input.length);
    std::vector<LayerTensor> tensors;
    const auto addAll = [&](const std::string& prefix, int first, int count, const Shape& heads) {
        bool optional = false;
        const auto add = [&](const char* name, auto member, Shape ofHead, float largest) {
            ofHead.insert(ofHead.begin(), heads.begin(), heads.end());
            tensors.push_back({prefix + name, member, first, count, std::move(ofHead), largest, optional});
        };
        add("pairs", &LayerCurves::pairs, {profile.distances()}, largestWeight);
        add("binned", &LayerCurves::binned, {sequences, profile.bins()}, largestWeight);
        add("anchored", &LayerCurves::anchored, {sequences, anchors}, largestWeight);
        add("sink_mass", &LayerCurves::sinkMass, {}, largestWeight);
        add("entropy", &LayerCurves::entropy, {}, length);
        add("peak_distance", &LayerCurves::peakDistance, {}, length);
        optional = true;
        add("sequence_sink", &LayerCurves::sequenceSink, {sequences}, largestWeight);
        add("sequence_self", &LayerCurves::sequenceSelf, {sequences}, largestWeight);
        add("last_token_mass", &LayerCurves::lastTokenMass, {}, largestWeight);
        add("learned_sink_mass", &LayerCurves::learnedSinkMass, {}, largestWeight);
        add("further_sink_mass", &LayerCurves::furtherSinkMass, {}, largestWeight);
        add("role_scores", &LayerCurves::roleScores, {3}, largestWeight);
        add("left_pairs", &LayerCurves::leftPairs, {profile.distances()}, largestWeight);
        add("right_pairs", &LayerCurves::rightPairs, {profile.distances()}, largestWeight);
        add("left_binned", &LayerCurves::leftBinned, {sequences, profile.bins()}, largestWeight);
        add("right_binned", &LayerCurves::rightBinned, {sequences, profile.bins()}, largestWeight);
    };
    const ModelFacts& model = profile.model;
    if (layersAreAlike(model)) {
        addAll("", 0, model.layers, {model.layers, model.heads});
    } else {
        for (int place = 0; const AttentionLayer& layer : attentionLayers(model))
            addAll(formatted("layers.{}.", layer.number), place++, 1, {layer.heads});
    }
    return tensors;
}

bool arePlausible(const std::vector<float>& values, float largest)
{
    return std::ranges::all_of(values, [&](float value) { return value > -1e-3F && value <= largest; });
}

} // namespace ga
