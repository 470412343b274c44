#include "core/checkpoint/folder.h"

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/checkpoint/checks.h"

#include <algorithm>

namespace ga {
namespace {

namespace fs = std::filesystem;

bool isStandard(std::string_view name)
{
    return std::ranges::count(checkpointNames, name) > 0;
}

bool isShard(std::string_view name)
{
    return name.find("-of-") != std::string::npos;
}

/// What a trainer saves beside the weights, in the same kinds of file.
bool isBystander(std::string_view name)
{
    constexpr std::array starts{"training_args",
                                "optimizer",
                                "scheduler",
                                "rng_state",
                                "scaler",
                                "adapter_model",
                                "mp_rank_",
                                "zero_pp_rank_",
                                "bf16_zero_pp_rank_",
                                "model_world_size_",
                                "optim_world_size_",
                                "extra_state_world_size_",
                                "openvino_",
                                "ggml-"};
    return std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); });
}

[[noreturn]] void failWithoutWeights(const fs::path& folder)
{
    refuseTrainersShards(folder);
    for (const std::string& name : fileNamesIn(folder)) {
        if (isWeightsName(name) && isShard(name))
            fail("{}: it has shards such as {}, but no index of them. Add the model's {}.", folder.string(),
                 name, checkpointNames[name.ends_with(".bin") ? 3 : 1]);
        if (name.ends_with(".h5") || name.ends_with(".msgpack") || name.ends_with(".onnx"))
            fail("{}: it has {}, but no safetensors or PyTorch weights. Save the model with "
                 "save_pretrained() in transformers.",
                 folder.string(), name);
    }
    fail(
        "{}: there are no weights here (model.safetensors or pytorch_model.bin, whole or sharded). Add them, "
        "or give the model's Hugging Face id.",
        folder.string());
}

bool isReal(const fs::path& path)
{
    std::error_code unreadable;
    return fs::is_regular_file(path, unreadable) && !isLfsPointer(File(path));
}

} // namespace

void refuseTrainersShards(const fs::path& folder)
{
    std::error_code unreadable;
    for (const fs::path& entry : fs::directory_iterator(folder, unreadable)) {
        const std::string name = entry.filename();
        if (name == "zero_to_fp32.py" || name.ends_with("_model_states.pt") ||
            (name.starts_with("global_step") && fs::exists(folder / "latest", unreadable)))
            fail("{}: it holds DeepSpeed's shards. Merge them with its zero_to_fp32.py, and put the result "
                 "beside the model's config.json.",
                 folder.string());
        if (name.ends_with(".distcp") || name.starts_with("pytorch_model_fsdp_"))
            fail("{}: it holds FSDP's shards. Merge them with `accelerate merge-weights`, and put the result "
                 "beside the model's config.json.",
                 folder.string());
        if (name.starts_with("model_world_size_"))
            fail("{}: it holds FSDP's shards, as verl saves them. Merge them with `python -m "
                 "verl.model_merger`.",
                 folder.string());
    }
}

bool isShardIndex(std::string_view name)
{
    return name.ends_with(".json") && name.find(".index.") != std::string::npos;
}

bool staysInside(std::string_view name)
{
    const auto isOdd = [](unsigned char byte) { return byte < ' ' || byte == '\\'; };
    if (name.empty() || name.front() == '/' || std::ranges::any_of(name, isOdd))
        return false;
    return std::ranges::none_of(
        fs::path(name), [](const fs::path& part) { return part.empty() || part == "." || part == ".."; });
}

ShardIndex readShardIndex(const fs::path& path)
{
    rejectStandIn(File(path));
    const std::string text = readFile(path, limits::headerBytes);
    // Each tensor takes a colon, and the rest of an index takes a few. This spares parsing a huge one.
    constexpr std::int64_t otherColons = 1000;
    checkTensorCount(path, std::max<std::int64_t>(std::ranges::count(text, ':') - otherColons, 0));
    const json::value value = parseJson(text, path.string());
    const JsonView map = JsonView(value, path.string())["weight_map"];
    checkTensorCount(path, map.object().size());

    ShardIndex index;
    for (const auto& member : map.object()) {
        const std::string shard = map[member.key()].text();
        if (index.shards.insert(shard).second) {
            if (!staysInside(shard))
                fail("{}: the shard \"{}\" lies outside the model's folder. Do not trust this model.",
                     path.string(), shard);
            if (!shard.ends_with(".safetensors") && !shard.ends_with(".bin"))
                fail("{}: the shard \"{}\" is not a .safetensors or .bin file.", path.string(), shard);
        }
        index.shardOf.emplace(member.key(), shard);
    }
    if (index.shards.empty())
        map.reject("is empty");
    return index;
}

std::vector<std::string> fileNamesIn(const fs::path& folder)
{
    std::vector<std::string> names;
    std::error_code unreadable;
    for (const fs::directory_entry& entry :
         fs::directory_iterator(folder.empty() ? "." : folder, unreadable)) {
        if (std::string name = entry.path().filename();
            !name.starts_with('.') && !entry.is_directory(unreadable))
            names.push_back(std::move(name));
    }
    std::ranges::sort(names);
    return names;
}

bool isWeightsName(std::string_view name)
{
    constexpr std::array endings{".safetensors", ".bin", ".pt", ".pth", ".ckpt"};
    return std::ranges::any_of(endings, [&](const char* ending) {
        return isShardIndex(name) ? name.find(ending) != std::string::npos : name.ends_with(ending);
    });
}

std::vector<std::string> weightSetsAmong(const std::vector<std::string>& names)
{
    std::vector<std::string> sets;
    std::vector<std::string> others;
    for (const std::string_view name : checkpointNames) {
        if (std::ranges::count(names, name) > 0)
            sets.emplace_back(name);
    }
    for (const std::string& name : names) {
        if (isWeightsName(name) && !isStandard(name) && !isShard(name) && !isBystander(name) &&
            name.find('/') == std::string::npos)
            (name.starts_with("model.") || name.starts_with("pytorch_model") ? sets : others).push_back(name);
    }
    return sets.empty() ? others : sets;
}

std::vector<std::string> completeWeightSets(const fs::path& folder)
{
    const auto isThere = [&](const std::string& name) { return isReal(folder / name); };
    std::vector<std::string> complete;
    for (const std::string& name : weightSetsAmong(fileNamesIn(folder))) {
        try {
            if (isThere(name) &&
                (!isShardIndex(name) || std::ranges::all_of(readShardIndex(folder / name).shards, isThere)))
                complete.push_back(name);
        } catch (const Error&) {
            if (complete.empty()) // an unsound index beside sound weights is only a stray file
                throw;
        }
    }
    return complete;
}

std::string chooseWeightSet(const std::vector<std::string>& sets, const std::string& origin)
{
    if (sets.size() > 1 && !isStandard(sets.front()))
        fail("{}: it holds {} sets of weights: {}. Give the path of the one to read.", origin, sets.size(),
             listOfNames(sets));
    return sets.front();
}

void checkNoBrokenShards(const fs::path& folder)
{
    const std::vector<std::string> names = fileNamesIn(folder);
    std::set<std::string> listed;
    for (const std::string& name : names) {
        if (!isShardIndex(name) || !isWeightsName(name))
            continue;
        std::set<std::string> shards;
        try {
            shards = readShardIndex(folder / name).shards;
        } catch (const Error&) {
            continue; // its shards, if there are any, are then found to have no index
        }
        const auto isThere = [&](const std::string& shard) { return isReal(folder / shard); };
        if (const auto missing = std::ranges::find_if_not(shards, isThere);
            missing != shards.end() && std::ranges::any_of(shards, isThere))
            fail(
                "{}: this shard is missing, though {} lists it. Copy or download it, or give the path of the "
                "weights to read.",
                (folder / *missing).string(), name);
        listed.merge(shards);
    }
    // An index is saved last. Without one of their kind, shards are those of a save that was cut short.
    for (const std::string& name : names) {
        const auto ofItsKind = [&](const std::string& other) {
            return fs::path(other).extension() == fs::path(name).extension();
        };
        if ((name.starts_with("model-") || name.starts_with("pytorch_model-")) && isWeightsName(name) &&
            isShard(name) && std::ranges::none_of(listed, ofItsKind) && isReal(folder / name))
            fail("{}: it has shards such as {}, but no sound index of them. Add the index, or give the path "
                 "of "
                 "the weights to read.",
                 folder.string(), name);
    }
}

std::string weightSetIn(const fs::path& folder, std::vector<std::string>& notes)
{
    if (const std::vector<std::string> sets = completeWeightSets(folder); !sets.empty()) {
        std::string name = chooseWeightSet(sets, folder);
        if (!isStandard(name))
            notes.push_back(formatted("The weights were read from {}.", name));
        return name;
    }
    for (const std::string& name : weightSetsAmong(fileNamesIn(folder))) {
        if (fs::exists(folder / name))
            return name;
        if (fs::is_symlink(folder / name))
            fail(
                "{}: this links to {}, which is missing. Copy the model with `cp -rL`, or download it again.",
                (folder / name).string(), fs::read_symlink(folder / name).string());
    }
    failWithoutWeights(folder);
}

std::string listOfNames(const std::vector<std::string>& names)
{
    constexpr std::size_t most = 30;
    std::string list;
    for (std::size_t index = 0; index < std::min(most, names.size()); ++index)
        list += (index == 0 ? "" : ", ") + names[index];
    return names.size() > most ? formatted("{} and {} more", list, names.size() - most) : list;
}

} // namespace ga
