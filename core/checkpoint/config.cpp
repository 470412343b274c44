#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/checkpoint/checkpoint.h"
#include "core/checkpoint/checks.h"
#include "core/checkpoint/folder.h"

#include <algorithm>

namespace ga {
namespace {

namespace fs = std::filesystem;

fs::path configPath(const fs::path& folder)
{
    std::error_code unreadable;
    if (!fs::is_directory(folder, unreadable))
        return folder;
    if (fs::exists(fs::symlink_status(folder / "config.json")))
        return folder / "config.json";
    std::vector<std::string> inside;
    for (const fs::path& entry : fs::directory_iterator(folder, unreadable)) {
        if (fs::exists(entry / "config.json", unreadable) ||
            fs::exists(entry / "adapter_config.json", unreadable))
            inside.push_back(entry.filename());
    }
    std::ranges::sort(inside);
    if (inside.empty() || inside == std::vector<std::string>{"huggingface"}) // verl keeps the config there
        refuseTrainersShards(folder);
    if (!inside.empty())
        fail("{}: there is no config.json here. Give one of the models in it: {}.", folder.string(),
             listOfNames(inside));
    fail("{}: there is no config.json here. Give the folder that holds a model's config.json and weights.",
         folder.string());
}

} // namespace

ConfigFile readConfig(const fs::path& folderOrFile)
{
    const fs::path path = configPath(folderOrFile);
    rejectStandIn(File(path));
    ConfigFile file{path, readJson(path, limits::configBytes)};
    if (JsonView(file.value, path.string()).object().contains("peft_type"))
        fail("{}: these are the settings of an adapter. Name the file adapter_config.json.", path.string());
    return file;
}

} // namespace ga
