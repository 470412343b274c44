#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>

/// Which files of a model's folder hold its weights.
namespace ga {

/// The files that a checkpoint starts from, in the order in which `transformers` prefers them.
constexpr std::array<std::string_view, 4> checkpointNames{
    "model.safetensors", "model.safetensors.index.json", "pytorch_model.bin", "pytorch_model.bin.index.json"};

bool isShardIndex(std::string_view name);

struct ShardIndex {
    std::map<std::string, std::string> shardOf; ///< by the tensor's name
    std::set<std::string> shards;
};

/// Fails unless every shard is a weights file inside the index's own folder.
ShardIndex readShardIndex(const std::filesystem::path& path);

/// True for a relative path that only goes down: no "..", no root, and no control character.
bool staysInside(std::string_view name);

/// The first of checkpointNames that is there with all its shards, or "" if none is.
std::string_view completeCheckpoint(const std::filesystem::path& folder);

/// Fails, saying what to load instead, if the folder holds GGUF or an adapter in place of a model.
void rejectOtherModelKinds(const std::filesystem::path& folder);
/// `config` is an adapter_config.json.
[[noreturn]] void rejectAdapter(const std::filesystem::path& config);
/// Says what a folder that has none of checkpointNames holds instead.
[[noreturn]] void failWithoutWeights(const std::filesystem::path& folder);

} // namespace ga
