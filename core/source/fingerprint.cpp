#include "core/source/fingerprint.h"

#include "core/base/format.h"
#include "core/hub/stream.h"
#include "core/io/hash.h"
#include "core/io/memo.h"

#include <algorithm>
#include <cstring>

namespace ga {
namespace {

constexpr double wholeModelBytes = 2e9;
constexpr std::int64_t runElements = 4096;
/// Each run is a seek, so their number sets the time. It is shared among the tensors that are sampled.
constexpr std::int64_t runsInAll = 16'384;
constexpr std::int64_t fewestRuns = 2;
constexpr std::int64_t mostRuns = 256;
constexpr std::int64_t smallTensor = 16 * runElements; ///< always taken whole

/// With keys in order, and without those that only say where and with what the model was saved.
void addSetting(Hash& hash, const json::value& value)
{
    if (value.is_object()) {
        std::map<std::string_view, const json::value*> members;
        for (const auto& member : value.get_object()) {
            if (member.key() != "_name_or_path" && member.key() != "transformers_version")
                members.emplace(member.key(), &member.value());
        }
        hash.add("{");
        for (const auto& [key, member] : members)
            addSetting(hash.add(formatted("{}:{}", key.size(), key)), *member);
        hash.add("}");
    } else if (value.is_array()) {
        hash.add("[");
        for (const json::value& item : value.get_array())
            addSetting(hash, item);
        hash.add("]");
    } else if (value.is_number()) {
        hash.add(formatted("{:.17g},", value.to_number<double>()));
    } else if (value.is_string()) {
        const std::string_view text = value.get_string();
        hash.add(formatted("'{}:{}", text.size(), text));
    } else {
        hash.add(value.is_null() ? "null" : value.get_bool() ? "true" : "false");
    }
}

std::string_view nameOf(ElementType type)
{
    switch (type) {
    case ElementType::F64:
        return "F64";
    case ElementType::F32:
        return "F32";
    case ElementType::F16:
        return "F16";
    case ElementType::Bf16:
        return "BF16";
    default:
        return "other";
    }
}

/// A strided view has no bytes of its own in a row, so it enters as fp32.
void addElements(Hash& hash, const StoredTensor& tensor, std::int64_t first, std::int64_t count)
{
    if (tensor.strides.empty()) {
        hash.add(*tensor.source, tensor.offset + first * tensor.elementBytes, count * tensor.elementBytes);
    } else if (nameOf(tensor.type) != "other") {
        std::vector<float> values(count);
        readFloats(tensor, first, count, values.data());
        hash.add({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
    }
}

/// How many runs are taken of each large tensor; 0 for all the values.
std::int64_t runsPerTensor(const Checkpoint& tensors)
{
    const auto large = std::ranges::count_if(
        tensors, [](const auto& entry) { return entry.second.elements() > smallTensor; });
    return !isLarge(tensors) || large == 0 ? 0 : std::clamp(runsInAll / large, fewestRuns, mostRuns);
}

/// Calls `take(first, count)` on each stretch of elements that enters the hash.
template <typename Take>
void forEachStretch(const StoredTensor& tensor, std::int64_t runs, const Take& take)
{
    constexpr std::int64_t piece = 1 << 22;
    const std::int64_t elements = tensor.elements();
    if (runs == 0 || elements <= std::max(smallTensor, runs * runElements)) {
        for (std::int64_t first = 0; first < elements; first += piece)
            take(first, std::min(piece, elements - first));
        return;
    }
    // From the first element to the last. The step is no multiple of a row, so the runs cover other columns
    // too.
    for (std::int64_t run = 0; run < runs; ++run)
        take((elements - runElements) * run / (runs - 1), runElements);
}

/// `addValues(hash, tensor)` follows each tensor's name, type and shape.
template <typename AddValues>
std::string hashOfModel(const json::value& config, const Checkpoint& tensors, const AddValues& addValues)
{
    Hash hash;
    addSetting(hash, config);
    for (const auto& [name, tensor] : tensors) {
        hash.add(formatted("{}:{}{}", name.size(), name, nameOf(tensor.type)));
        for (const std::int64_t size : tensor.shape)
            hash.add(formatted(",{}", size));
        addValues(hash.add(";"), tensor);
    }
    checkUnchanged(tensors);
    return hash.hex();
}

Hash& addRuns(Hash& hash, const StoredTensor& tensor, std::int64_t runs, const Job& job)
{
    forEachStretch(tensor, runs, [&](std::int64_t first, std::int64_t count) {
        job.check();
        addElements(hash, tensor, first, count);
    });
    return hash;
}

template <typename AddValues>
std::string rememberedHash(std::string_view kind, const json::value& config, const Checkpoint& tensors,
                           const AddValues& addValues)
{
    const std::string stamp = isLarge(tensors) ? stampOf(tensors) : "";
    if (stamp.empty())
        return hashOfModel(config, tensors, addValues);
    const std::string key = formatted("{} {}{}", kind, toJsonText(config), stamp);
    if (std::optional<std::string> known = recall("fingerprints", key))
        return std::move(*known);
    std::string hash = hashOfModel(config, tensors, addValues);
    remember("fingerprints", key, hash);
    return hash;
}

const StreamedFile* streamOf(const StoredTensor& tensor)
{
    return dynamic_cast<const StreamedFile*>(tensor.source.get());
}

FileSpan stretchOf(const StoredTensor& tensor)
{
    return {tensor.offset, tensor.offset + tensor.elements() * tensor.elementBytes};
}

/// With `now`, what has not gone by is fetched. Returns the memory that this takes.
double holdRuns(const Checkpoint& tensors, bool now, Holds& holds)
{
    const std::int64_t runs = runsPerTensor(tensors);
    const Urgency urgency = now ? Urgency::Next : runs == 0 ? Urgency::WhenIdle : Urgency::InPassing;
    // In the order in which a pass will want them: layer 2 before layer 10, and the tables last.
    std::vector<const Checkpoint::value_type*> entries;
    for (const auto& entry : tensors)
        entries.push_back(&entry);
    std::ranges::sort(entries, [](const auto* one, const auto* other) {
        return ::strverscmp(one->first.c_str(), other->first.c_str()) < 0;
    });
    std::ranges::stable_partition(entries, [](const auto* entry) {
        return entry->first.find_first_of("0123456789") != std::string::npos;
    });
    double bytes = 0;
    for (const auto* entry : entries) {
        const StoredTensor& tensor = entry->second;
        forEachStretch(tensor, runs, [&](std::int64_t first, std::int64_t count) {
            hold(tensor, first, count, urgency, holds);
            bytes += static_cast<double>(count * tensor.elementBytes);
        });
    }
    // A source keeps whole blocks, which about doubles a short run.
    return runs == 0 ? bytes : 2 * bytes;
}

} // namespace

std::string fingerprintOf(const json::value& config, const Checkpoint& tensors, const Job& job)
{
    if (!isLarge(tensors))
        return sampledFingerprintOf(config, tensors, job);
    // Each tensor has a hash of its own, so that a stream can take them in any order.
    return rememberedHash("whole", config, tensors, [&](Hash& hash, const StoredTensor& tensor) {
        Hash own;
        const StreamedFile* stream = tensor.strides.empty() ? streamOf(tensor) : nullptr;
        hash.add(stream ? stream->hashOf(stretchOf(tensor)) : addRuns(own, tensor, 0, job).hex());
    });
}

std::string sampledFingerprintOf(const json::value& config, const Checkpoint& tensors, const Job& job)
{
    const std::int64_t runs = runsPerTensor(tensors);
    return rememberedHash("sampled", config, tensors,
                          [&](Hash& hash, const StoredTensor& tensor) { addRuns(hash, tensor, runs, job); });
}

double bytesOf(const Checkpoint& tensors)
{
    double bytes = 0;
    for (const auto& [name, tensor] : tensors)
        bytes += static_cast<double>(tensor.elements() * tensor.elementBytes);
    return bytes;
}

bool isLarge(const Checkpoint& tensors)
{
    return bytesOf(tensors) > wholeModelBytes;
}

double followStream(const Checkpoint& tensors, Holds& holds)
{
    std::map<const StreamedFile*, std::vector<FileSpan>> files;
    for (const auto& [name, tensor] : tensors) {
        if (streamOf(tensor) && tensor.strides.empty())
            files[streamOf(tensor)].push_back(stretchOf(tensor));
    }
    const double bytes = holdRuns(tensors, false, holds);
    if (!isLarge(tensors))
        return bytes;
    for (const auto& [file, stretches] : files)
        file->watch(stretches);
    return bytes + bytesOf(tensors) / 1000; // a short hash of each block
}

void finishStream(const Checkpoint& tensors, Holds& holds, const Job& job)
{
    holdRuns(tensors, true, holds);
    for (const auto& [name, tensor] : tensors) {
        if (const StreamedFile* file = streamOf(tensor))
            file->finish(job);
    }
}

} // namespace ga
