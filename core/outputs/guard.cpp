#include "core/outputs/guard.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/checkpoint/checks.h"
#include "core/checkpoint/folder.h"
#include "core/hub/cache.h"
#include "core/hub/settings.h"
#include "core/outputs/room.h"
#include "core/profile/output.h"
#include "core/profile/profile_file.h"
#include "core/source/stores/ollama.h"
#include "core/tokenizer/text_format.h"

#include <algorithm>

namespace ga {
namespace {

namespace fs = std::filesystem;

/// A link that leads nowhere counts.
bool isThere(const fs::path& path)
{
    std::error_code unreadable;
    return fs::exists(fs::symlink_status(path, unreadable));
}

bool sameFile(const fs::path& one, const fs::path& other)
{
    std::error_code missing;
    return fs::equivalent(one, other, missing);
}

/// The path and each that it links to, with their folders resolved. The last is what gets written.
std::vector<fs::path> linkChain(fs::path path)
{
    constexpr std::size_t mostLinks = 40;
    std::vector<fs::path> chain;
    std::error_code problem;
    do {
        path = fs::weakly_canonical(fs::absolute(path).parent_path(), problem) / path.filename();
        chain.push_back(path);
        path = path.parent_path() / fs::read_symlink(path, problem);
    } while (!problem && chain.size() < mostLinks);
    return chain;
}

/// Whether `file` is `input`, or one of the files in it.
bool isAmong(const fs::path& file, const fs::path& input)
{
    std::error_code problem;
    for (fs::recursive_directory_iterator
             entry(input, fs::directory_options::skip_permission_denied, problem),
         end;
         !problem && entry != end; entry.increment(problem)) {
        if (sameFile(file, entry->path()))
            return true;
    }
    return sameFile(file, input);
}

/// A profile, its curves, an experiment's result, or a picture or a report that we exported.
bool isOurs(const fs::path& path)
{
    const std::string start = firstBytes(File(path), 4096);
    const bool picture = start.starts_with("%PDF") || start.starts_with("\x89PNG") ||
                         start.starts_with("<?xml") || start.starts_with("<!DOCTYPE html>");
    return (picture && start.find("Gamma Atlas") != std::string::npos) || start.starts_with(curvesHeader) ||
           start.starts_with("{\"experiment\":") || isProfile(path);
}

/// By how the file starts, so that one that is cut short, or that we cannot read, counts too.
bool holdsWeights(const fs::path& path)
{
    using namespace std::string_view_literals;
    const std::string start = firstBytes(File(path), 4096);
    const auto has = [&](std::string_view mark) { return start.find(mark) != std::string::npos; };
    const bool safetensors = start.size() > 9 && start.substr(4, 5) == "\0\0\0\0{"sv && !has("gamma_atlas");
    const bool archive =
        start.starts_with("PK\x03\x04") && (has(".pkl") || has(".npy") || has("metadata.json"));
    const bool pickle = start.size() > 1 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5;
    constexpr std::array endings{".pt", ".pth", ".ckpt", ".bin", ".gguf", ".onnx", ".msgpack", ".distcp"};
    return safetensors || archive || pickle || start.starts_with("GGUF") || start.starts_with("\x89HDF") ||
           (!start.empty() && std::ranges::count(endings, path.extension()) > 0 && !isOurs(path));
}

/// What a run may find beside a model, above it, or in the folder of a training run.
bool isCompanion(const std::string& name)
{
    constexpr std::array<std::string_view, 9> others{
        "adapter_config.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json",
        "merges.txt",          "chat_template.jinja",   "chat_template.json",      "quantize_config.json",
        "trainer_state.json"};
    return std::ranges::count(vocabularyNames, name) + std::ranges::count(others, name) > 0;
}

/// A new file of such a name would be taken for a part of the model.
bool isReserved(const std::string& name)
{
    return name == "config.json" || isCompanion(name) || std::ranges::count(checkpointNames, name) > 0;
}

/// Under any name that a model's could have.
bool hasWeightsIn(const fs::path& folder)
{
    return std::ranges::any_of(weightSetsAmong(fileNamesIn(folder)),
                               [&](const std::string& name) { return !isProfile(folder / name); });
}

bool liesInModelFolder(const fs::path& file)
{
    for (fs::path folder = file.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
        if (isModelFolder(folder))
            return true;
    }
    return false;
}

/// Empty for a Hugging Face id, whose files are known by the folder that they lie in.
fs::path folderOf(const std::string& model)
{
    std::error_code unreadable;
    const fs::path path = expandHome(model);
    if (!fs::exists(path, unreadable))
        return model.starts_with(ollamaPrefix) ? findOllamaModel(model).manifest : fs::path();
    const bool standsForFolder = !fs::is_directory(path, unreadable) && isReserved(path.filename());
    return standsForFolder ? fs::absolute(path).parent_path() : path;
}

void checkOutput(const fs::path& output, const std::vector<fs::path>& chain, const RunFiles& files)
{
    const std::string name = output.string();
    std::error_code missing;
    const fs::file_status status = fs::status(output, missing);
    if (fs::is_directory(status))
        fail("{}: this is a folder. Name a file.", name);
    if (fs::exists(status) && !fs::is_regular_file(status))
        fail("{}: this is not a regular file. Name a file.", name);

    std::vector<fs::path> models(files.models.size());
    std::ranges::transform(files.models, models.begin(), folderOf);
    const auto holdsIt = [&](const fs::path& input) { return isAmong(output, input); };
    if (fs::exists(status)) {
        if (std::ranges::any_of(files.inputs, holdsIt))
            fail("{}: the result would replace its own input. Choose another name.", name);
        const auto belongsToModel = [](const fs::path& place) {
            return isCompanion(place.filename()) || liesInModelFolder(place);
        };
        if (holdsWeights(output) || (!isOurs(output) && (std::ranges::any_of(chain, belongsToModel) ||
                                                         std::ranges::any_of(models, holdsIt))))
            fail("{}: the result would replace a file of a model. Choose another name.", name);
    }
    for (const fs::path& place : chain) {
        const fs::path folder = place.parent_path();
        const auto isIt = [&](const fs::path& model) { return sameFile(folder, model); };
        if (isReserved(place.filename()) &&
            (isModelFolder(folder) || hasWeightsIn(folder) || std::ranges::any_of(models, isIt)))
            fail("{}: the result would be taken for a file of the model in that folder. Choose another name.",
                 name);
    }
    checkRoom(chain.back().parent_path(), 0);
}

} // namespace

std::vector<std::string> modelsOf(const ModelReference& model)
{
    return {model.model, model.base, model.tokenizer};
}

fs::path freeOrSame(const fs::path& wanted, const std::function<bool(const fs::path&)>& holdsSame)
{
    fs::path path = wanted;
    for (int number = 2; isThere(path) && !holdsSame(path); ++number)
        path.replace_filename(
            formatted("{}-{}{}", wanted.stem().string(), number, wanted.extension().string()));
    return path;
}

bool isModelFolder(const fs::path& folder)
{
    const auto has = [&](std::string_view name) { return isThere(folder / name); };
    return !ModelCache::idOf(folder).empty() || has("adapter_config.json") ||
           (has("config.json") && std::ranges::any_of(checkpointNames, has));
}

void checkOutputs(const RunFiles& files)
{
    std::vector<fs::path> targets;
    for (const fs::path& output : files.outputs) {
        if (output.empty())
            continue;
        const std::vector<fs::path> chain = linkChain(output);
        checkOutput(output, chain, files);
        if (std::ranges::count(targets, chain.back()) > 0)
            fail("{}: two results would be written to this one file. Give each its own name.",
                 output.string());
        targets.push_back(chain.back());
    }
}

} // namespace ga
