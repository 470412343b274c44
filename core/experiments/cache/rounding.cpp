#include "core/experiments/cache/rounding.h"

#include "core/base/error.h"
#include "core/base/plugin.h"
#include "core/checkpoint/gguf/families.h"
#include "core/checkpoint/gguf/types.h"

#include <QRegularExpression>

#include <algorithm>

// The rules are those of llama.cpp's llama-kv-cache.cpp and llama-kv-cache-iswa.cpp.
namespace ga {
namespace {

constexpr int leastRotation = 64;

struct CacheType {
    std::string_view name;
    int ggmlId;
};

constexpr auto cacheTypes = std::to_array<CacheType>({{"f16", 1},
                                                      {"bf16", 30},
                                                      {"q8_0", 8},
                                                      {"q5_1", 7},
                                                      {"q5_0", 6},
                                                      {"q4_1", 3},
                                                      {"q4_0", 2},
                                                      {"iq4_nl", 20},
                                                      {"fp8", -1}});

const GgmlType& storageOf(std::string_view name)
{
    static const GgmlType fp8{-1, "fp8", 1, 1};
    const auto* type = std::ranges::find(cacheTypes, name, &CacheType::name);
    if (type == cacheTypes.end())
        fail("\"{:.40}\" is not a cache type. These are: f16, bf16, q8_0, q5_1, q5_0, q4_1, q4_0, iq4_nl and "
             "fp8.",
             name);
    return type->ggmlId < 0 ? fp8 : *ggmlType(type->ggmlId);
}

/// E4M3 with a scale of 1: three bits after the point, exponents from −6, and at most 448.
float roundedToFp8(float value)
{
    const float clamped = std::clamp(value, -448.0F, 448.0F);
    const float step = std::ldexp(1.0F, std::max(std::ilogb(clamped), -6) - 3);
    return std::nearbyint(clamped / step) * step;
}

void roundValues(std::span<float> values, const GgmlType& type)
{
    if (type.id < 0) {
        std::ranges::transform(values, values.begin(), roundedToFp8);
        return;
    }
    static auto& round = pluginFunction<decltype(gammaAtlasRoundBlocks)>("llama", "gammaAtlasRoundBlocks",
                                                                         "the cache types need llama.cpp");
    if (!round(type.id, values.data(), std::ssize(values)))
        fail("the installed llama.cpp cannot store {}.", type.name);
}

/// Multiplies each run of `size` values by the orthonormal Hadamard matrix, which is its own inverse.
void hadamard(std::span<float> values, std::size_t size)
{
    for (std::size_t half = 1; half < size; half *= 2) {
        for (std::size_t first = 0; first < values.size(); first += 2 * half) {
            for (std::size_t at = first; at < first + half; ++at) {
                const float other = values[at + half];
                values[at + half] = values[at] - other;
                values[at] += other;
            }
        }
    }
    const float scale = 1 / std::sqrt(static_cast<float>(size));
    for (float& value : size > 1 ? values : std::span<float>())
        value *= scale;
}

/// The columns of keys or of values that llama.cpp caches, in its order.
std::vector<int> cachedColumns(const Architecture& architecture, int layer, Cached cached, int columns)
{
    const Attention& attention = *architecture.layers[layer].attention;
    const GgufFamily* family = ggufFamilyFor(architecture.facts.type);
    const int size = attention.headSize;
    std::vector<int> order;
    for (int column = 0; column < columns; ++column) {
        const int within = column % size;
        if (attention.latent) { // beside the latent, only the rotated end of a key
            if (cached == Cached::Latent ||
                (cached == Cached::Keys && within >= size - attention.latent->rotatedKey.outputs))
                order.push_back(column);
        } else if (cached == Cached::Keys && family && family->pairsAdjacent) {
            order.push_back(column - within + within / 2 + within % 2 * (size / 2));
        } else {
            order.push_back(column);
        }
    }
    return order;
}

/// How many channels one Hadamard matrix mixes; 1 for none.
int rotationSize(const ModelFacts& model, Cached cached)
{
    int size = 0;
    for (const AttentionLayer& layer : attentionLayers(model)) {
        const LayerFacts& facts = model.layerFacts[layer.number];
        const int own = cached == Cached::Keys ? facts.headSize : facts.outputSize();
        if (facts.latentSize > 0 || own % leastRotation != 0 || (size > 0 && own != size))
            return 1;
        size = own;
    }
    return cached == Cached::Keys ? size & -size : leastRotation;
}

/// In the other families llama.cpp gives every layer the whole context.
bool hasSlidingCache(const ModelFacts& model)
{
    constexpr std::array families{"gemma2",  "gemma3_text", "gemma4_text", "cohere2",
                                  "gpt_oss", "llama4_text", "olmo3"};
    return std::ranges::count(families, model.type) > 0;
}

} // namespace

std::vector<CacheTypes> parseCacheTypes(const std::string& text)
{
    std::vector<CacheTypes> list;
    for (const QString& word :
         QString::fromStdString(text).toLower().split(QRegularExpression("[,;\\s]+"), Qt::SkipEmptyParts)) {
        const CacheTypes types{word.section('/', 0, 0).toStdString(),
                               (word.contains('/') ? word.section('/', 1) : word).toStdString()};
        if ((storageOf(types.keys).id < 0) != (storageOf(types.values).id < 0))
            fail("fp8 is vLLM's, which has one type for keys and values.");
        if (std::ranges::count(list, types) == 0)
            list.push_back(types);
    }
    return list;
}

std::string obstacleTo(const CacheTypes& types, const Architecture& model)
{
    for (const AttentionLayer& layer : attentionLayers(model.facts)) {
        const Attention& attention = *model.layers[layer.number].attention;
        const auto& latent = attention.latent;
        if (latent && types.keys != types.values)
            return formatted(
                "{} cannot be used: this model caches one latent for keys and values, so they take one type.",
                types.name());
        for (const auto& [name, size] :
             {std::pair(types.keys, latent ? latent->rotatedKey.outputs : attention.headSize),
              {types.values, latent ? latent->keyValue.outputs : attention.valueSize()}}) {
            if (const std::int64_t block = storageOf(name).blockElements; size % block != 0)
                return formatted("{} cannot be used: it stores blocks of {} numbers, and this model's heads "
                                 "have {}. Choose "
                                 "f16, bf16 or fp8.",
                                 name, block, size);
        }
    }
    return {};
}

std::uint64_t bytesOf(const CacheTypes& types, const ModelFacts& model, int length)
{
    constexpr std::int64_t microBatch = 512;
    const auto padded = [](std::int64_t cells) {
        return (cells + cacheCellStep - 1) / cacheCellStep * cacheCellStep;
    };
    const auto rowBytes = [](const std::string& name, int size) {
        return size / storageOf(name).blockElements * storageOf(name).blockBytes;
    };
    std::uint64_t bytes = 0;
    for (const LayerFacts& layer : model.layerFacts) {
        const bool slides = layer.window > 0 && hasSlidingCache(model);
        bytes += padded(slides ? std::min<std::int64_t>(length, layer.window + microBatch) : length) *
                 layer.kvHeads *
                 (layer.latentSize > 0
                      ? rowBytes(types.keys, layer.latentSize)
                      : rowBytes(types.keys, layer.headSize) + rowBytes(types.values, layer.outputSize()));
    }
    return bytes;
}

decltype(Intervention::store) roundTrip(const CacheTypes& types, const Architecture& architecture,
                                        bool rotation, int first, int last)
{
    return [=, &architecture](int layer, Cached cached, const Matrix& rows) {
        const GgmlType& type = storageOf(layer < first || layer > last ? std::string_view("f16")
                                         : cached == Cached::Values    ? types.values
                                                                       : types.keys);
        const int mixed = rotation && type.blockElements > 1 ? rotationSize(architecture.facts, cached) : 1;
        const std::vector<int> columns = cachedColumns(architecture, layer, cached, rows.columns);
        std::vector<float> stored(columns.size());
        for (int row = 0; row < rows.rows; ++row) {
            float* values = rows.row(row);
            std::ranges::transform(columns, stored.begin(), [&](int column) { return values[column]; });
            hadamard(stored, mixed);
            roundValues(stored, type);
            hadamard(stored, mixed);
            for (std::size_t at = 0; at < columns.size(); ++at)
                values[columns[at]] = stored[at];
        }
    };
}

} // namespace ga
