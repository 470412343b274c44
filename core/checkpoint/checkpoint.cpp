#include "core/checkpoint/checkpoint.h"

#include "core/base/error.h"
#include "core/checkpoint/checks.h"
#include "core/checkpoint/folder.h"
#include "core/checkpoint/pytorch/pytorch.h"
#include "core/checkpoint/safetensors.h"

namespace ga {
namespace {

namespace fs = std::filesystem;

Checkpoint openWeights(const fs::path& path)
{
    const auto file = std::make_shared<const File>(path);
    return path.extension() == ".bin" ? openPytorch(file) : openSafetensors(file).tensors;
}

Checkpoint openShards(const fs::path& indexPath)
{
    const ShardIndex index = readShardIndex(indexPath);
    Checkpoint checkpoint;
    for (const std::string& shard : index.shards) {
        const fs::path path = indexPath.parent_path() / shard;
        if (!fs::exists(path))
            fail("{}: this shard is missing, though {} lists it. Copy or download it.", path.string(),
                 indexPath.filename().string());
        // A tensor that the index omits is kept, as in transformers; the index only settles duplicates.
        for (auto& [name, tensor] : openWeights(path)) {
            const auto listed = index.shardOf.find(name);
            if (!checkpoint.contains(name) || (listed != index.shardOf.end() && listed->second == shard))
                checkpoint[name] = std::move(tensor);
        }
        checkTensorCount(indexPath, checkpoint.size());
    }
    return checkpoint;
}

/// With no complete checkpoint, opening the first incomplete one tells what is wrong with it.
std::string_view checkpointToOpen(const fs::path& folder)
{
    if (const std::string_view name = completeCheckpoint(folder); !name.empty())
        return name;
    for (const std::string_view name : checkpointNames) {
        if (fs::exists(folder / name))
            return name;
        if (fs::is_symlink(folder / name))
            fail(
                "{}: this links to {}, which is missing. Copy the model with `cp -rL`, or download it again.",
                (folder / name).string(), fs::read_symlink(folder / name).string());
    }
    failWithoutWeights(folder);
}

} // namespace

Checkpoint openCheckpoint(const fs::path& folder)
{
    const std::string_view name = checkpointToOpen(folder);
    return isShardIndex(name) ? openShards(folder / name) : openWeights(folder / name);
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
