#include "core/profile/profile_file.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/checkpoint/checks.h"
#include "core/checkpoint/safetensors.h"
#include "core/io/files.h"
#include "core/io/hash.h"
#include "core/io/paths.h"
#include "core/profile/example_storage.h"
#include "core/profile/light_file.h"
#include "core/profile/profile_metadata.h"
#include "core/profile/profile_tensors.h"
#include "core/profile/sinks.h"

#include <algorithm>

namespace ga {
namespace {

constexpr const char* metadataKey = "gamma_atlas";
/// Its value is the hash of the whole file, with zeros in place of that value. It comes first in the header.
constexpr const char* checksumKey = "checksum";
constexpr std::size_t checksumWithin = 128;
constexpr int firstFormatWithChecksum = 2;
constexpr int firstFormatWithoutIds = 3;

Shape sequencePairsShape(const Profile& profile)
{
    return {profile.input.sequences, profile.distances()};
}

Shape tokenIdsShape(const Profile& profile)
{
    return {profile.input.sequences, profile.input.length};
}

std::string peakCountsName(std::size_t place)
{
    return formatted("peak_counts.{}", place);
}

class ProfileReader {
public:
    explicit ProfileReader(const std::filesystem::path& path)
        : m_path(path), m_bytes(std::make_shared<const File>(path)), m_file(openSafetensors(m_bytes))
    {
    }

    Profile read(bool outline) const
    {
        const auto text = m_file.metadata.find(metadataKey);
        if (text == m_file.metadata.end())
            fail("{}: this is not a Gamma Atlas profile. If it holds a model's weights, profile its folder.",
                 m_path.string());
        const json::value metadata = parseJson(text->second, m_path.string());
        const JsonView root(metadata, m_path.string());
        checkFormat(root, profileFormat);
        if (root["format"].integer() >= firstFormatWithChecksum || m_file.metadata.contains(checksumKey))
            verifyChecksum();
        Profile profile = profileFrom(root);

        profile.layers.resize(attentionLayers(profile.model).size());
        for (const LayerTensor& tensor : layerTensorsOf(profile)) {
            if (tensor.optional && !m_file.tensors.contains(tensor.name))
                continue;
            const StoredTensor& stored = find(tensor.name, ElementType::F32, tensor.shape);
            if (outline && tensor.member != &LayerCurves::anchored)
                continue;
            for (int layer = 0; layer < tensor.count; ++layer)
                profile.layers[tensor.first + layer].*tensor.member =
                    values(stored, layer * tensor.perLayer(), tensor.perLayer(), tensor.largest);
        }
        const StoredTensor& pairs = find("sequence_pairs", ElementType::F32, sequencePairsShape(profile));

        profile.sequencePairs = values(pairs, 0, pairs.elements(), largestWeight);
        if (const auto sinks = m_file.tensors.find("sinks"); sinks != m_file.tensors.end()) {
            const Shape shape{sinks->second.elements() / storedSinkColumns, storedSinkColumns};
            if (!restoreSinks(profile, readIntegers(find("sinks", ElementType::I32, shape))))
                damaged("sinks", "holds an impossible value");
        }
        if (!outline) {
            readExamples(profile);
            readPeakCounts(profile);
        }
        if (!m_file.tensors.contains("token_ids") && root["format"].integer() >= firstFormatWithoutIds)
            return profile;
        const StoredTensor& ids = find("token_ids", ElementType::I32, tokenIdsShape(profile));
        if (!outline) {
            profile.input.ids = readIntegers(ids);
            if (std::ranges::min(profile.input.ids) < 0)
                damaged(ids.name, "holds a negative id");
        }
        return profile;
    }

private:
    void readExamples(Profile& profile) const
    {
        if (const auto found = m_file.tensors.find("examples"); found != m_file.tensors.end()) {
            const Shape shape{found->second.elements() / storedExampleColumns, storedExampleColumns};
            if (!restoreExamples(profile, readIntegers(find("examples", ElementType::I32, shape))))
                damaged("examples", "holds an impossible value");
        }
        if (const auto found = m_file.tensors.find("example_text");
            found != m_file.tensors.end() &&
            !restoreExcerpts(
                profile, readIntegers(find("example_text", ElementType::I32, {found->second.elements()}))))
            damaged("example_text", "holds an impossible value");
    }

    void readPeakCounts(Profile& profile) const
    {
        for (std::size_t place = 0; place < profile.layers.size(); ++place) {
            if (const auto found = m_file.tensors.find(peakCountsName(place)); found != m_file.tensors.end())
                profile.layers[place].peakCounts =
                    readIntegers(find(found->first, ElementType::I32, {found->second.elements()}));
        }
    }

    void verifyChecksum() const
    {
        const auto entry = m_file.metadata.find(checksumKey);
        const std::string stated = entry == m_file.metadata.end() ? "" : entry->second;
        std::string start = firstBytes(*m_bytes, checksumWithin);
        const std::size_t place = start.find(stated);
        if (stated.size() != Hash::digits || place == std::string::npos)
            damaged(checksumKey, "is missing or out of place");
        start.replace(place, Hash::digits, Hash::digits, '0');
        if (Hash().add(start).add(*m_bytes, start.size(), m_bytes->size() - start.size()).hex() != stated)
            damaged(checksumKey, "does not match its contents");
    }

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
    std::shared_ptr<const File> m_bytes;
    SafetensorsFile m_file;
};

/// `path` is for messages.
std::string encodeProfile(const Profile& profile, const std::filesystem::path& path)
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
    const bool complete = profile.layers.size() == attentionLayers(profile.model).size();
    std::vector<std::vector<float>> stacks(layout.size());
    std::vector<TensorToWrite> tensors;
    for (std::size_t i = 0; i < layout.size(); ++i) {
        const LayerTensor& tensor = layout[i];
        check(complete, tensor.name);
        if (tensor.optional && (profile.layers[tensor.first].*tensor.member).empty())
            continue;
        stacks[i].reserve(tensor.perLayer() * tensor.count);
        for (const LayerCurves& layer : std::span(profile.layers).subspan(tensor.first, tensor.count)) {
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
    check(profile.input.ids.empty() || std::ssize(profile.input.ids) == sequences * profile.input.length,
          "token_ids");
    const std::vector<std::int32_t> distances = profile.anchors().distances;
    tensors.push_back({"sequence_pairs", sequencePairsShape(profile), std::span(profile.sequencePairs)});
    if (!profile.input.ids.empty())
        tensors.push_back({"token_ids", tokenIdsShape(profile), std::span(profile.input.ids)});
    tensors.push_back({"anchored_distances", {std::ssize(distances)}, std::span(distances)});
    const std::vector<std::int32_t> sinks = storedSinks(profile);
    Profile restored{.model = profile.model,
                     .input = {.length = profile.input.length, .sequences = profile.input.sequences}};
    check(restoreSinks(restored, sinks), "sinks");
    if (!sinks.empty())
        tensors.push_back({"sinks", {std::ssize(profile.sinks), storedSinkColumns}, std::span(sinks)});
    const std::vector<std::int32_t> examples = storedExamples(profile);
    const std::vector<std::int32_t> text = storedExcerpts(profile);
    restored.layers.resize(profile.layers.size());
    check(restoreExamples(restored, examples) && restoreExcerpts(restored, text), "examples");
    if (!examples.empty())
        tensors.push_back({"examples",
                           {std::ssize(examples) / storedExampleColumns, storedExampleColumns},
                           std::span(examples)});
    if (!text.empty())
        tensors.push_back({"example_text", {std::ssize(text)}, std::span(text)});
    for (std::size_t place = 0; place < profile.layers.size(); ++place) {
        if (const std::vector<std::int32_t>& counts = profile.layers[place].peakCounts; !counts.empty())
            tensors.push_back({peakCountsName(place), {std::ssize(counts)}, std::span(counts)});
    }

    const std::string zeros(Hash::digits, '0');
    std::string bytes =
        encodeSafetensors({{checksumKey, zeros}, {metadataKey, storedJsonText(metadata)}}, tensors);
    bytes.replace(bytes.find(zeros), zeros.size(), Hash().add(bytes).hex());
    return bytes;
}

} // namespace

Profile shareable(Profile profile)
{
    if (isPrivate(profile.input)) {
        profile.input.ids = std::vector<std::int32_t>();
        profile.tokenTexts.clear();
        profile.excerpts = {};
    }
    profile.identity = withoutPaths(std::move(profile.identity));
    for (std::string* text : {&profile.identity.name, &profile.label, &profile.input.description})
        *text = withPathsCut(*text);
    for (std::string& note : profile.notes)
        note = withPathsCut(note);
    return profile;
}

void saveProfile(const Profile& profile, const std::filesystem::path& path, Audience audience)
{
    const auto encode = isLightPath(path) ? encodeLightProfile : encodeProfile;
    writeAtomically(path,
                    audience == Audience::Anyone ? encode(shareable(profile), path) : encode(profile, path),
                    audience);
}

std::uint64_t profileBytes(const ModelFacts& model, InputShape shape)
{
    constexpr std::uint64_t header = 8192;
    const std::uint64_t length = shape.length;
    const std::uint64_t perHead =
        length + length / 6 + std::uint64_t{1} * shape.sequences * (binOf(shape.length) + 12);
    return header + sizeof(float) *
                        (perHead * headCount(model) * (model.encoder ? 3 : 1) + 2 * length * shape.sequences);
}

bool isProfile(const std::filesystem::path& path)
{
    try {
        return isLightPath(path) || openSafetensors(path).metadata.contains(metadataKey);
    } catch (const Error&) {
        return false;
    }
}

Profile loadProfile(const std::filesystem::path& path)
{
    return isLightPath(path) ? loadLightProfile(path, false) : ProfileReader(path).read(false);
}

Profile loadProfileOutline(const std::filesystem::path& path)
{
    return isLightPath(path) ? loadLightProfile(path, true) : ProfileReader(path).read(true);
}

} // namespace ga
