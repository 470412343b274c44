#include "core/checkpoint/checkpoint.h"

#include "core/base/error.h"
#include "core/checkpoint/checks.h"
#include "core/checkpoint/folder.h"
#include "core/checkpoint/pytorch/pytorch.h"
#include "core/checkpoint/safetensors.h"

namespace ga {
namespace {

namespace fs = std::filesystem;

Checkpoint openWeights(const std::shared_ptr<const ByteSource>& file, std::string_view name,
                       std::vector<std::string>& notes)
{
    if (firstBytes(*file, 4) == "GGUF")
        fail("{}: this is a GGUF file under another ending. Rename it to end in .gguf.", file->name());
    return name.ends_with(".safetensors") ? openSafetensors(file).tensors : openPytorch(file, notes);
}

Checkpoint openShards(const fs::path& indexPath, const FileOpener& open, std::vector<std::string>& notes)
{
    const ShardIndex index = readShardIndex(indexPath);
    Checkpoint checkpoint;
    for (const std::string& shard : index.shards) {
        const auto file = open(shard);
        if (!file)
            fail("{}: this shard is missing, though {} lists it. Copy or download it.",
                 (indexPath.parent_path() / shard).string(), indexPath.filename().string());
        // A tensor that the index omits is kept, as in transformers; the index only settles duplicates.
        for (auto& [name, tensor] : openWeights(file, shard, notes)) {
            const auto listed = index.shardOf.find(name);
            if (!checkpoint.contains(name) || (listed != index.shardOf.end() && listed->second == shard))
                checkpoint[name] = std::move(tensor);
        }
        checkTensorCount(indexPath, checkpoint.size());
    }
    return checkpoint;
}

} // namespace

FileOpener filesIn(const fs::path& folder)
{
    return [folder](const std::string& name) {
        std::error_code unreadable;
        return fs::exists(folder / name, unreadable) ? std::make_shared<const File>(folder / name) : nullptr;
    };
}

Checkpoint openCheckpoint(const fs::path& first, const FileOpener& open, std::vector<std::string>& notes)
{
    const std::string name = first.filename();
    if (isShardIndex(name))
        return openShards(first, open, notes);
    const auto file = open(name);
    if (!file)
        fail("{}: this file is missing. Copy or download it.", first.string());
    return openWeights(file, name, notes);
}

Checkpoint openCheckpoint(const fs::path& folder)
{
    std::vector<std::string> notes;
    return openCheckpoint(folder / weightSetIn(folder, notes), filesIn(folder), notes);
}

std::string stampOf(const Checkpoint& checkpoint)
{
    std::string stamps;
    for (const auto& [name, tensor] : checkpoint) {
        const std::string file = tensor.source->stamp();
        if (file.empty())
            return {};
        stamps += formatted("{}:{} {} {}", name.size(), name, tensor.offset, file);
    }
    return stamps;
}

void checkUnchanged(const Checkpoint& checkpoint)
{
    std::set<const ByteSource*> checked;
    for (const auto& [name, tensor] : checkpoint) {
        if (checked.insert(tensor.source.get()).second)
            tensor.source->checkUnchanged();
    }
}

} // namespace ga
