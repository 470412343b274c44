#include "core/profile/light_file.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/io/files.h"
#include "core/profile/analysis.h"
#include "core/profile/example_storage.h"
#include "core/profile/light_coding.h"
#include "core/profile/profile_file.h"
#include "core/profile/profile_metadata.h"
#include "core/profile/profile_tensors.h"
#include "core/profile/sinks.h"

#include <QCborArray>
#include <QCborMap>

#include <algorithm>
#include <set>

#include <zlib.h>

namespace ga {
namespace {

namespace fs = std::filesystem;

constexpr QLatin1StringView formatKey("gamma_atlas_light");
constexpr std::uint64_t largestFile = 100'000'000;
constexpr std::uint64_t largestUnpacked = 1'000'000'000;
constexpr std::size_t largestMetadata = 10'000'000;
constexpr std::string_view lightNote = "A light profile: its far distances are averaged in stretches of 4%.";

/// How one tensor is kept.
struct Form {
    light::Coding coding;
    bool curves = false; ///< they are thinned first
};

Form curvesForm(std::span<const std::int32_t> starts)
{
    return {{2048, 1, std::ssize(starts)}, true};
}

/// Single sequences are rounded most, as they differ by more, and only intervals and means come from them.
Form formOf(const LayerTensor& tensor, const Profile& profile, std::span<const std::int32_t> starts)
{
    const std::int64_t sequences = profile.input.sequences;
    if (tensor.name.ends_with("pairs"))
        return curvesForm(starts);
    if (tensor.name.ends_with("binned"))
        return {{tensor.member == &LayerCurves::binned ? 16 : 8, sequences, tensor.shape.back()}};
    if (tensor.member == &LayerCurves::anchored)
        return {{256, sequences, tensor.shape.back()}};
    if (tensor.member == &LayerCurves::sequenceSink || tensor.member == &LayerCurves::sequenceSelf)
        return {{64, 1, sequences}};
    return {};
}

/// Four stretches to a bin. One also starts after the default range, and where a layer's window ends, so the
/// fits on those ranges lose nothing.
std::vector<std::int32_t> stretchesOf(const Profile& profile)
{
    const int distances = profile.distances();
    std::set<std::int32_t> starts{0, 1, defaultFitRange(profile).high + 1};
    for (int distance = 2; distance < distances; ++distance) {
        if (std::floor(16 * std::log2(distance)) > std::floor(16 * std::log2(distance - 1)))
            starts.insert(distance);
    }
    for (const LayerCurves& layer : profile.layers) {
        int reach = distances;
        while (reach > 0 && layer.pairs[reach - 1] == 0)
            --reach;
        starts.insert(reach);
    }
    return {starts.begin(), starts.lower_bound(distances)};
}

QCborArray deflated(std::string_view bytes)
{
    uLongf size = ::compressBound(bytes.size());
    QByteArray packed(static_cast<qsizetype>(size), Qt::Uninitialized);
    ::compress2(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
                bytes.size(), Z_BEST_COMPRESSION);
    return {static_cast<qint64>(bytes.size()), packed.first(static_cast<qsizetype>(size))};
}

std::string bytesOf(const fs::path& path)
{
    if (!isMeasuredPath(path))
        return readFile(path, largestFile);
    std::string bytes =
        builtInData(formatted("measured/{}{}", path.native().substr(measuredScheme.size()), lightExtension));
    if (bytes.empty())
        fail("{}: no such profile comes with the program. The atlas lists those that do as measured.",
             path.string());
    return bytes;
}

/// Empty unless the bytes are a whole map. What Qt has read before an error can end in a key without a value,
/// and looking that up reads out of bounds.
QCborMap partsOf(const std::string& bytes)
{
    QCborParserError parsed;
    const QCborValue value = QCborValue::fromCbor(QByteArray::fromStdString(bytes), &parsed);
    return parsed.error == QCborError::NoError ? value.toMap() : QCborMap();
}

class LightReader {
public:
    LightReader(const fs::path& path, QCborMap parts) : m_path(path), m_parts(std::move(parts))
    {
        const qint64 format = m_parts.value(formatKey).toInteger();
        if (format < 1)
            fail("{}: this is not a light profile, or it is damaged or cut short. Restore a copy.",
                 path.string());
        if (format > lightFormat)
            fail("{}: its format is newer than this version can read. Upgrade Gamma Atlas to open the file.",
                 path.string());
    }

    Profile read(bool outline)
    {
        const json::value metadata = parseJson(inflated("metadata", largestMetadata), m_path.string());
        Profile profile = profileFrom(JsonView(metadata, m_path.string()));
        const Input& input = profile.input;
        if (profileBytes(profile.model, {input.length, input.sequences}) > largestUnpacked)
            damaged("metadata");
        m_distances = profile.distances();
        m_starts = integers("stretches", m_distances);
        if (m_starts.empty() || m_starts[0] != 0 || m_starts.back() >= m_distances ||
            std::ranges::adjacent_find(m_starts, std::greater_equal()) != m_starts.end())
            damaged("stretches");

        profile.layers.resize(attentionLayers(profile.model).size());
        for (const LayerTensor& tensor : storedTensors(profile)) {
            if (outline && tensor.member != &LayerCurves::anchored)
                continue;
            const std::int64_t each = tensor.perLayer();
            const std::vector<float> all =
                values(tensor.name, each * tensor.count, formOf(tensor, profile, m_starts), tensor.largest);
            for (int layer = 0; layer < tensor.count; ++layer)
                (profile.layers[tensor.first + layer].*tensor.member)
                    .assign(all.begin() + layer * each, all.begin() + (layer + 1) * each);
        }
        const std::int64_t sequences = input.sequences;
        profile.sequencePairs =
            values("sequence_pairs", sequences * m_distances, curvesForm(m_starts), largestWeight);
        const std::int64_t keys = sequences * m_distances * std::ssize(profile.layers);
        if (!profile.firstSinkOnly() &&
            !restoreSinks(profile,
                          integers("sinks", std::min<std::int64_t>(storedSinkColumns * keys, largestFile))))
            damaged("sinks");
        if (!outline && has("examples") && !restoreExamples(profile, integers("examples", largestFile)))
            damaged("examples");
        if (!outline && has("example_text") &&
            !restoreExcerpts(profile, integers("example_text", largestFile)))
            damaged("example_text");
        if (outline || !hasIds())
            return profile;
        profile.input.ids = integers("token_ids", sequences * input.length);
        if (std::ssize(input.ids) != sequences * input.length || std::ranges::min(input.ids) < 0)
            damaged("token_ids");
        return profile;
    }

private:
    bool has(const char* part) const { return m_parts.contains(QLatin1StringView(part)); }
    bool hasIds() const { return m_parts.value(formatKey) == 1 || has("token_ids"); }

    /// No checksum covers a part's name, so one part too many is an optional one whose name is damaged.
    std::vector<LayerTensor> storedTensors(const Profile& profile) const
    {
        std::vector<LayerTensor> tensors = layerTensorsOf(profile);
        std::erase_if(tensors, [&](const LayerTensor& tensor) {
            return tensor.optional && !m_parts.contains(QString::fromStdString(tensor.name));
        });
        // The format, metadata, stretches and sequence_pairs, and the sinks if they were looked for.
        const int others = (profile.firstSinkOnly() ? 4 : 5) + (hasIds() ? 1 : 0) +
                           (has("examples") ? 1 : 0) + (has("example_text") ? 1 : 0);
        if (m_parts.size() > std::ssize(tensors) + others)
            damaged("names");
        return tensors;
    }

    std::string inflated(const std::string& name, std::size_t largest) const
    {
        const QCborArray part = m_parts.value(QString::fromStdString(name)).toArray();
        const QByteArray packed = part.at(1).toByteArray();
        auto size = static_cast<uLongf>(part.at(0).toInteger(-1));
        if (size > largest)
            damaged(name);
        std::string bytes(size, '\0');
        if (::uncompress(reinterpret_cast<Bytef*>(bytes.data()), &size,
                         reinterpret_cast<const Bytef*>(packed.data()), packed.size()) != Z_OK ||
            size != bytes.size())
            damaged(name);
        return bytes;
    }

    std::vector<std::int32_t> integers(const std::string& name, std::int64_t most) const
    {
        std::optional numbers = light::decodeIntegers(inflated(name, most * light::mostBytesEach));
        if (!numbers)
            damaged(name);
        return std::move(*numbers);
    }

    std::vector<float> values(const std::string& name, std::int64_t count, Form form, float largest) const
    {
        const std::int64_t stored = form.curves ? count / m_distances * std::ssize(m_starts) : count;
        const std::vector<std::int32_t> differences = integers(name, stored);
        if (std::ssize(differences) != stored)
            damaged(name);
        const std::vector<float> found = light::valuesOf(differences, form.coding);
        if (!arePlausible(found, largest))
            damaged(name);
        return form.curves ? light::spread(found, m_distances, m_starts) : found;
    }

    [[noreturn]] void damaged(std::string_view part) const
    {
        fail("{}: the light profile is damaged or cut short (in \"{}\"). Restore a copy, or make it again.",
             m_path.string(), part);
    }

    fs::path m_path;
    QCborMap m_parts;
    int m_distances = 0;
    std::vector<std::int32_t> m_starts;
};

} // namespace

bool isMeasuredPath(const fs::path& path)
{
    return path.native().starts_with(measuredScheme);
}

bool isLightPath(const fs::path& path)
{
    return isMeasuredPath(path) || path.extension() == lightExtension;
}

std::string encodeLightProfile(const Profile& profile, const fs::path& path)
{
    if (isMeasuredPath(path))
        fail("{}: the profiles that come with the program cannot be changed. Import one to have a copy.",
             path.string());
    if (profileBytes(profile.model, {profile.input.length, profile.input.sequences}) > largestUnpacked)
        fail("{}: a light profile is made of one of at most {}.", path.string(),
             formatBytes(largestUnpacked));
    if (profile.layers.size() != attentionLayers(profile.model).size())
        fail("{}: not saved, because the profile is incomplete. Profile the model again.", path.string());
    const std::vector<std::int32_t> starts = stretchesOf(profile);
    QCborMap parts{{formatKey, lightFormat}, {"metadata", deflated(storedJsonText(metadataOf(profile)))}};
    const auto addIntegers = [&](const std::string& name, std::span<const std::int32_t> numbers) {
        parts.insert(QString::fromStdString(name), deflated(light::encodeIntegers(numbers)));
    };
    const auto addValues = [&](const std::string& name, const std::vector<float>& values, Form form) {
        addIntegers(name, light::differencesOf(
                              form.curves ? light::thinned(values, profile.distances(), starts) : values,
                              form.coding));
    };
    addIntegers("stretches", starts);
    for (const LayerTensor& tensor : layerTensorsOf(profile)) {
        std::vector<float> stack;
        for (const LayerCurves& layer : std::span(profile.layers).subspan(tensor.first, tensor.count))
            std::ranges::copy(layer.*tensor.member, std::back_inserter(stack));
        if (!tensor.optional || !stack.empty())
            addValues(tensor.name, stack, formOf(tensor, profile, starts));
    }
    addValues("sequence_pairs", profile.sequencePairs, curvesForm(starts));
    if (!profile.firstSinkOnly())
        addIntegers("sinks", storedSinks(profile));
    if (!profile.input.ids.empty())
        addIntegers("token_ids", profile.input.ids);
    for (const auto& [name, numbers] :
         {std::pair("examples", storedExamples(profile)), {"example_text", storedExcerpts(profile)}}) {
        if (!numbers.empty())
            addIntegers(name, numbers);
    }
    // A file that would not load must not replace one that does.
    LightReader(path, parts).read(false);
    return parts.toCborValue().toCbor().toStdString();
}

Profile loadLightProfile(const fs::path& path, bool outline)
{
    Profile profile = LightReader(path, partsOf(bytesOf(path))).read(outline);
    if (std::ranges::count(profile.notes, lightNote) == 0)
        profile.notes.emplace_back(lightNote);
    return profile;
}

} // namespace ga
