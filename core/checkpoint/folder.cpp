#include "core/checkpoint/folder.h"

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/checkpoint/checks.h"

#include <algorithm>

namespace ga {
namespace {

namespace fs = std::filesystem;

/// The first name in the folder, alphabetically, that has this ending; "" if there is none.
std::string nameEndingIn(const fs::path& folder, std::string_view ending)
{
    std::string first;
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
        const std::string name = entry.path().filename();
        if (name.ends_with(ending) && !name.starts_with('.') && (first.empty() || name < first))
            first = name;
    }
    return first;
}

bool isReal(const fs::path& path)
{
    std::error_code unreadable;
    return fs::is_regular_file(path, unreadable) && !isLfsPointer(File(path));
}

} // namespace

bool isShardIndex(std::string_view name)
{
    return name.ends_with(".index.json");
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

std::string_view completeCheckpoint(const fs::path& folder)
{
    const auto isThere = [&](std::string_view name) { return isReal(folder / name); };
    for (const std::string_view name : checkpointNames) {
        if (isThere(name) &&
            (!isShardIndex(name) || std::ranges::all_of(readShardIndex(folder / name).shards, isThere)))
            return name;
    }
    return {};
}

void rejectAdapter(const fs::path& config)
{
    const json::value value = readJson(config, limits::configBytes);
    const std::string base = JsonView(value, config.string())["base_model_name_or_path"].textOr("");
    fail("{}: this is an adapter (such as LoRA), not a whole model. Load its base model{} instead, or merge "
         "the two with PEFT's merge_and_unload() and load the result.",
         config.string(), base.empty() ? "" : ", " + base + ",");
}

void rejectOtherModelKinds(const fs::path& folder)
{
    if (isReal(folder / "adapter_config.json"))
        rejectAdapter(folder / "adapter_config.json");
    if (const std::string name = nameEndingIn(folder, ".gguf"); !name.empty())
        rejectGguf(folder / name);
}

void failWithoutWeights(const fs::path& folder)
{
    rejectOtherModelKinds(folder);
    for (const std::string_view ending :
         {".safetensors", ".bin", ".pth", ".pt", ".h5", ".msgpack", ".onnx"}) {
        const std::string name = nameEndingIn(folder, ending);
        if (name.empty() || name == "training_args.bin")
            continue;
        if (name.find("-of-") != std::string::npos)
            fail("{}: it has shards such as {}, but no index of them. Add the model's {}.", folder.string(),
                 name, checkpointNames[ending == ".bin" ? 3 : 1]);
        fail("{}: it has {}, but no model.safetensors or pytorch_model.bin. Rename the file if it is one of "
             "those, or else save the model with save_pretrained() in transformers.",
             folder.string(), name);
    }
    fail(
        "{}: there are no weights here (model.safetensors or pytorch_model.bin, whole or sharded). Add them, "
        "or give the model's Hugging Face id.",
        folder.string());
}

} // namespace ga
