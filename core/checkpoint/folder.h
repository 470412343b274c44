#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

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

/// The names of a folder's own files, in order, without the hidden ones.
std::vector<std::string> fileNamesIn(const std::filesystem::path& folder);

/// Whether this is the name of safetensors, of a file from torch.save(), or of an index of such shards.
bool isWeightsName(std::string_view name);
/// The files among `names` that each start a set of a whole model's weights: checkpointNames in their order,
/// then variants of those such as model.fp16.safetensors. If there are none, any others that could be.
std::vector<std::string> weightSetsAmong(const std::vector<std::string>& names);
/// Those of a folder that are there with all their shards.
std::vector<std::string> completeWeightSets(const std::filesystem::path& folder);
/// The set to read, which is the first if it has one of checkpointNames or is alone. Otherwise this fails.
std::string chooseWeightSet(const std::vector<std::string>& sets, const std::string& origin);

/// Fails if a folder has only some of a set of shards. Whole weights beside them may be an older model's.
void checkNoBrokenShards(const std::filesystem::path& folder);

/// Fails, saying how to merge them, if a folder holds the shards of DeepSpeed or FSDP.
void refuseTrainersShards(const std::filesystem::path& folder);
/// The set to read in a folder. With no complete one, it fails or gives one whose opening tells what is
/// wrong.
std::string weightSetIn(const std::filesystem::path& folder, std::vector<std::string>& notes);

/// "a, b, c and 4 more".
std::string listOfNames(const std::vector<std::string>& names);

} // namespace ga
