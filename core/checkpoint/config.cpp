#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/checkpoint/checkpoint.h"
#include "core/checkpoint/checks.h"
#include "core/checkpoint/folder.h"

namespace ga {
namespace {

namespace fs = std::filesystem;

bool isSet(const JsonView& settings)
{
    return settings && settings.raw().is_object() && !settings.object().empty();
}

/// The name of the method by which the weights are quantised, or "" if they are not.
std::string quantisationOf(const JsonView& config)
{
    if (isSet(config["quantization"]))
        return "MLX";
    const JsonView settings = config["quantization_config"];
    if (!isSet(settings))
        return {};
    const std::string method = settings["quant_method"].textOr("");
    if (settings["load_in_4bit"].flagOr(false) || settings["load_in_8bit"].flagOr(false))
        return "bitsandbytes";
    if (settings["load_in_4bit"] && settings["load_in_8bit"])
        return {};
    if (method == "gptq")
        return "GPTQ";
    if (method == "awq")
        return "AWQ";
    return method.empty() ? "an unnamed method" : method;
}

void rejectQuantised(const JsonView& config, const fs::path& path)
{
    std::string method = quantisationOf(config);
    if (method.empty() && isSet(config["text_config"]))
        method = quantisationOf(config["text_config"]);
    // AutoGPTQ and AutoAWQ once kept their settings in files of their own.
    if (method.empty() && path.filename() == "config.json") {
        if (fs::exists(path.parent_path() / "quantize_config.json"))
            method = "GPTQ";
        else if (fs::exists(path.parent_path() / "quant_config.json"))
            method = "AWQ";
    }
    if (!method.empty())
        fail("{}: this model is quantised with {}. Load the original fp32, fp16 or bf16 model instead.",
             path.string(), method);
}

fs::path configPath(const fs::path& folderOrFile)
{
    std::error_code unreadable;
    if (!fs::is_directory(folderOrFile, unreadable))
        return folderOrFile;
    fs::path path = folderOrFile / "config.json";
    if (!fs::exists(fs::symlink_status(path))) {
        rejectOtherModelKinds(folderOrFile);
        fail(
            "{}: there is no config.json here. Give the folder that holds a model's config.json and weights.",
            folderOrFile.string());
    }
    return path;
}

} // namespace

ConfigFile readConfig(const fs::path& folderOrFile)
{
    const fs::path path = configPath(folderOrFile);
    rejectStandIn(File(path));
    ConfigFile file{path, readJson(path, limits::configBytes)};
    const JsonView config(file.value, path.string());
    if (config.object().contains("peft_type"))
        rejectAdapter(path);
    rejectQuantised(config, path);
    return file;
}

} // namespace ga
