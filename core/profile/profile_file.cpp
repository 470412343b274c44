#include "core/profile/profile_file.h"

#include "core/base/error.h"
#include "core/checkpoint/safetensors.h"
#include "core/io/files.h"
#include "core/profile/profile_metadata.h"

#include <algorithm>

namespace ga {
namespace {

using Shape = std::vector<std::int64_t>;

constexpr const char* metadataKey = "gamma_atlas";
/// A weight is at most 1, and this leaves room for rounding.
constexpr float largestWeight = 1.01F;

/// A tensor that stacks one member of every layer.
struct LayerTensor {
    const char* name;
    std::vector<float> LayerCurves::* member;
    Shape shape;
    float largest;

    std::int64_t perLayer() const
    {
        std::int64_t count = 1;
        for (std::size_t axis = 1; axis < shape.size(); ++axis)
            count *= shape[axis];
        return count;
    }
};

std::vector<LayerTensor> layerTensorsOf(const Profile& profile)
{
    const std::int64_t layers = profile.model.layers;
    const std::int64_t heads = profile.model.heads;
    const std::int64_t sequences = profile.input.sequences;
    const std::int64_t anchors = std::ssize(profile.anchors().distances);
    const auto length = static_cast<float>(profile.input.length);
    return {{"pairs", &LayerCurves::pairs, {layers, heads, profile.distances()}, largestWeight},
            {"binned", &LayerCurves::binned, {layers, heads, sequences, profile.bins()}, largestWeight},
            {"anchored", &LayerCurves::anchored, {layers, heads, sequences, anchors}, largestWeight},
            {"sink_mass", &LayerCurves::sinkMass, {layers, heads}, largestWeight},
            {"entropy", &LayerCurves::entropy, {layers, heads}, length},
            {"peak_distance", &LayerCurves::peakDistance, {layers, heads}, length}};
}

Shape sequencePairsShape(const Profile& profile)
{
    return {profile.input.sequences, profile.distances()};
}

Shape tokenIdsShape(const Profile& profile)
{
    return {profile.input.sequences, profile.input.length};
}

/// False for NaN. An entropy of 0 can round to just below it.
bool arePlausible(const std::vector<float>& values, float largest)
{
    return std::ranges::all_of(values, [&](float value) { return value > -1e-3F && value <= largest; });
}

class ProfileReader {
public:
    explicit ProfileReader(const std::filesystem::path& path) : m_path(path), m_file(openSafetensors(path)) {}

    Profile read(bool outline) const
    {
        const auto text = m_file.metadata.find(metadataKey);
        if (text == m_file.metadata.end())
            fail("{}: this is not a Gamma Atlas profile. If it holds a model's weights, profile its folder.",
                 m_path.string());
        const json::value metadata = parseJson(text->second, m_path.string());
        Profile profile = profileFrom(JsonView(metadata, m_path.string()));

        profile.layers.resize(profile.model.layers);
        for (const LayerTensor& tensor : layerTensorsOf(profile)) {
            const StoredTensor& stored = find(tensor.name, ElementType::F32, tensor.shape);
            if (outline && tensor.member != &LayerCurves::anchored)
                continue;
            for (int layer = 0; layer < profile.model.layers; ++layer)
                profile.layers[layer].*tensor.member =
                    values(stored, layer * tensor.perLayer(), tensor.perLayer(), tensor.largest);
        }
        const StoredTensor& pairs = find("sequence_pairs", ElementType::F32, sequencePairsShape(profile));
        const StoredTensor& ids = find("token_ids", ElementType::I32, tokenIdsShape(profile));
        if (!outline) {
            profile.sequencePairs = values(pairs, 0, pairs.elements(), largestWeight);
            profile.input.ids = readIntegers(ids);
            if (std::ranges::min(profile.input.ids) < 0)
                damaged(ids.name, "holds a negative id");
        }
        return profile;
    }

private:
    const StoredTensor& find(const std::string& name, ElementType type, const Shape& shape) const
    {
        const auto found = m_file.tensors.find(name);
        if (found == m_file.tensors.end())
            damaged(name, "is missing");
        if (found->second.type != type || found->second.shape != shape)
            damaged(name, "has the wrong type or shape");
        return found->second;
    }

    std::vector<float> values(const StoredTensor& tensor, std::int64_t first, std::int64_t count,
                              float largest) const
    {
        std::vector<float> values(count);
        if (count > 0)
            readFloats(tensor, first, count, values.data());
        if (!arePlausible(values, largest))
            damaged(tensor.name, "holds an impossible value");
        return values;
    }

    [[noreturn]] void damaged(std::string_view tensor, std::string_view problem) const
    {
        fail("{}: the profile is damaged (\"{}\" {}). Restore a copy, or profile the model again.",
             m_path.string(), tensor, problem);
    }

    std::filesystem::path m_path;
    SafetensorsFile m_file;
};

} // namespace

void saveProfile(const Profile& profile, const std::filesystem::path& path)
{
    // A file that would not load must not replace one that does.
    const auto check = [&](bool sound, std::string_view tensor) {
        if (!sound)
            fail("{}: not saved, because \"{}\" is incomplete or not finite. Profile the model again.",
                 path.string(), tensor);
    };
    const json::value metadata = metadataOf(profile);
    profileFrom(JsonView(metadata, path.string()));

    const std::vector<LayerTensor> layout = layerTensorsOf(profile);
    std::vector<std::vector<float>> stacks(layout.size());
    std::vector<TensorToWrite> tensors;
    for (std::size_t i = 0; i < layout.size(); ++i) {
        const LayerTensor& tensor = layout[i];
        check(std::ssize(profile.layers) == profile.model.layers, tensor.name);
        for (const LayerCurves& layer : profile.layers) {
            const std::vector<float>& values = layer.*tensor.member;
            check(std::ssize(values) == tensor.perLayer() && arePlausible(values, tensor.largest),
                  tensor.name);
            stacks[i].insert(stacks[i].end(), values.begin(), values.end());
        }
        tensors.push_back({tensor.name, tensor.shape, std::span<const float>(stacks[i])});
    }

    const std::int64_t sequences = profile.input.sequences;
    check(std::ssize(profile.sequencePairs) == sequences * profile.distances() &&
              arePlausible(profile.sequencePairs, largestWeight),
          "sequence_pairs");
    check(std::ssize(profile.input.ids) == sequences * profile.input.length, "token_ids");
    const std::vector<std::int32_t> distances = profile.anchors().distances;
    tensors.push_back({"sequence_pairs", sequencePairsShape(profile), std::span(profile.sequencePairs)});
    tensors.push_back({"token_ids", tokenIdsShape(profile), std::span(profile.input.ids)});
    tensors.push_back({"anchored_distances", {std::ssize(distances)}, std::span(distances)});
    writeAtomically(path, encodeSafetensors({{metadataKey, storedJsonText(metadata)}}, tensors));
}

Profile loadProfile(const std::filesystem::path& path)
{
    return ProfileReader(path).read(false);
}

Profile loadProfileOutline(const std::filesystem::path& path)
{
    return ProfileReader(path).read(true);
}

} // namespace ga
