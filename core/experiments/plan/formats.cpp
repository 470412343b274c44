#include "core/experiments/plan/formats.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/io/files.h"
#include "core/io/paths.h"
#include "core/model/families/families.h"
#include "core/profile/profile_metadata.h"

#include <boost/json/serialize.hpp>

namespace ga {
namespace {

namespace fs = std::filesystem;

constexpr int moaBlock = 64;
constexpr auto duoHeads = "full_attention_heads.tsv";
constexpr auto duoSizes = "config.json";

/// In a format with a single window. It is the length if no head has one.
int onlyWindow(const CachePlan& plan)
{
    int window = plan.length;
    for (const std::vector<int>& layer : plan.windows)
        window = std::min(window, std::ranges::min(layer));
    return window;
}

/// The user names only the folder, so what is in it under those two names must be an earlier export.
void checkDuoFolder(const fs::path& folder)
{
    const auto isOurs = [&] {
        try {
            const json::value sizes = readJson(folder / duoSizes, limits::configBytes);
            const JsonView view(sizes, duoSizes);
            return view.object().size() == 3 && view["sink_size"] && view["recent_size"] && view["sparsity"];
        } catch (const Error&) {
            return false;
        }
    };
    for (const char* name : {duoSizes, duoHeads}) {
        if (std::error_code missing; fs::exists(fs::symlink_status(folder / name, missing)) && !isOurs())
            fail("{}: the export would replace this file, which is not from an earlier one, and may be a "
                 "file of a model. Name another "
                 "folder.",
                 (folder / name).string());
    }
}

std::string writeDuo(const CachePlan& plan, const ConfigFile& /*config*/, const fs::path& path)
{
    std::string table;
    double heads = 0;
    double streaming = 0;
    for (const std::vector<int>& layer : plan.windows) {
        for (const int window : layer) {
            table += window == plan.length ? "1\t" : "0\t";
            heads += 1;
            streaming += window == plan.length ? 0 : 1;
        }
        table.back() = '\n';
    }
    // Its recent tokens do not count the query's own. The loaders ignore the third key, and must be told it.
    const json::object sizes{
        {"sink_size", plan.sink}, {"recent_size", onlyWindow(plan) - 1}, {"sparsity", streaming / heads}};
    checkDuoFolder(path);
    StagedFiles files(path);
    writeAtomically(files.stage(duoHeads), table);
    writeAtomically(files.stage(duoSizes), storedJsonText(sizes) + '\n');
    files.commit();
    return formatted(
        "DuoAttention loads {} with load_attn_pattern(). Give sparsify_attention_heads() the sparsity {}.",
        path.string(), streaming / heads);
}

std::string writeMoa(const CachePlan& plan, const ConfigFile& /*config*/, const fs::path& path)
{
    json::array alphas;
    json::array betas;
    for (const std::vector<int>& layer : plan.windows) {
        json::array& fixed = alphas.emplace_back(json::array()).get_array();
        json::array& growing = betas.emplace_back(json::array()).get_array();
        for (const int window : layer) {
            fixed.emplace_back(window == plan.length ? 0 : window + moaBlock); // a span includes the sink
            growing.emplace_back(window == plan.length ? 1 : 0);
        }
    }
    writeAtomically(path, storedJsonText(json::object{{"alphas", alphas}, {"betas", betas}}) + '\n');
    return formatted("MoA loads {} as its moa_config.", path.string());
}

std::string writeLayers(const CachePlan& plan, const ConfigFile& config, const fs::path& path)
{
    json::object settings = configWithoutPaths(config.value).as_object();
    // With layer_types, transformers takes a Mistral for a Ministral, which does not work this out.
    if (settings["head_dim"].is_null())
        settings["head_dim"] = describeModel(config).facts.headSize;
    json::array types;
    for (const std::vector<int>& layer : plan.windows)
        types.emplace_back(layer[0] == plan.length ? "full_attention" : "sliding_attention");
    json::object overrides{{"layer_types", types}, {"sliding_window", onlyWindow(plan)}};
    const std::string type(settings["model_type"].as_string());
    if (type != "llama" && type != "mistral" && type != "gemma2")
        overrides["use_sliding_window"] = true;
    for (const auto& member : overrides)
        settings[member.key()] = member.value();
    // Boost's writer keeps 30.0 apart from 30, which transformers refuses where it wants a float.
    writeAtomically(path, json::serialize(settings) + '\n');
    return formatted(
        "{} is the model's config with the plan in it. {} vLLM takes the plan as {}--hf-overrides '{}'",
        path.string(),
        type == "llama"
            ? "mlx-lm loads it as the model's config.json, but transformers does not follow it."
            : "transformers loads it with from_pretrained(MODEL, config=AutoConfig.from_pretrained(FILE)).",
        type == "qwen3" ? "--model-impl transformers " : "", json::serialize(overrides));
}

/// Whatever the plan's sink or grain.
std::string obstacleTo(const PlanFormat& format, const ModelFacts& model, int length)
{
    if (std::ranges::count(format.families, model.type) == 0) {
        std::string families;
        for (const std::string_view family : format.families)
            families += formatted("{}{}", families.empty() ? "" : ", ", family);
        return formatted("{} follows such a plan only for {}, and this is a {} model", format.runtime,
                         families, model.type);
    }
    if (format.name == "moa" && model.kvHeads < model.heads)
        return formatted(
            "MoA takes no grouped queries, and expanding them would make the cache {} times as large",
            model.heads / model.kvHeads);
    if (format.name == "moa" && length <= 2 * moaBlock)
        return formatted("MoA keeps at least {} tokens, so it saves nothing at {}", 2 * moaBlock, length);
    if (format.name != "layers" && std::ranges::any_of(model.layerFacts, [&](const LayerFacts& layer) {
            return layer.window > 0 && layer.window < length;
        }))
        return formatted("{} would not keep the model's own sliding window", format.runtime);
    return {};
}

} // namespace

const std::vector<PlanFormat>& planFormats()
{
    using enum PlanRules::Levels;
    static const std::vector<PlanFormat> formats{
        {"duo",
         "DuoAttention",
         {"llama", "mistral"},
         [](PlanRules& rules) { rules.levels = OneAndFull; },
         writeDuo},
        // No plan that MoA ships has more than two spans in a layer, so its kernel is not trusted with more.
        {"moa",
         "MoA",
         {"llama"},
         [](PlanRules& rules) { rules = {rules.byLayer, moaBlock, TwoPerLayer, moaBlock}; },
         writeMoa},
        {"layers",
         "vLLM",
         {"llama", "qwen2", "qwen3", "smollm3", "mistral", "gemma2"},
         [](PlanRules& rules) { rules = {true, 0, OneAndFull, 1, true}; },
         writeLayers},
    };
    return formats;
}

const PlanFormat& planFormat(std::string_view name)
{
    const auto format = std::ranges::find(planFormats(), name, &PlanFormat::name);
    if (format == planFormats().end())
        fail("\"{}\" is not a form of plan. Choose duo, moa or layers.", name);
    return *format;
}

std::string refusalOf(const PlanFormat& format, const ModelFacts& model, int length)
{
    const std::string obstacle = obstacleTo(format, model, length);
    if (obstacle.empty())
        return {};
    std::string others;
    for (const PlanFormat& other : planFormats()) {
        if (obstacleTo(other, model, length).empty())
            others += formatted("{}{}", others.empty() ? "" : " or ", other.name);
    }
    return formatted("No runtime would load this export: {}. {}", obstacle,
                     others.empty() ? "Plan without one, and take the windows from the result's JSON."
                                    : "Export it as " + others + '.');
}

void checkExport(const PlanFormat& format, const ConfigFile& config, const ModelFacts& model, int length)
{
    if (const std::string refusal = refusalOf(format, model, length); !refusal.empty())
        fail("{}", refusal);
    if (config.path.extension() != ".json" ||
        JsonView(config.value, config.origin())["model_type"].text() != model.type)
        fail("No runtime would load this export: {} takes a plain text model of transformers, and not a GGUF "
             "file or a text tower. Plan on that model.",
             format.runtime);
}

std::vector<fs::path> exportFiles(const std::string& format, const fs::path& path)
{
    std::error_code missing;
    if (format != "duo")
        return {path};
    checkDuoFolder(path);
    if (fs::exists(path, missing))
        return {path / duoHeads, path / duoSizes};
    return {path.has_filename() ? path : path.parent_path()};
}

} // namespace ga
