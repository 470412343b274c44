#include "core/model/families/towers.h"

#include <algorithm>
#include <array>

namespace ga {
namespace {

using Renaming = std::pair<std::string_view, std::string_view>;

/// These give each token three positions, for time, height and width. On text all three are the same, and the
/// rotation is the usual one.
constexpr auto threePositions = std::to_array<Renaming>({{"qwen2_vl", "qwen2"},
                                                         {"qwen2_vl_text", "qwen2"},
                                                         {"qwen2_5_vl", "qwen2"},
                                                         {"qwen2_5_vl_text", "qwen2"},
                                                         {"qwen3_vl_text", "qwen3"}});

/// The family of a tower whose config does not name one.
constexpr auto usualTowers = std::to_array<Renaming>({{"gemma3", "gemma3_text"},
                                                      {"gemma4", "gemma4_text"},
                                                      {"llama4", "llama4_text"},
                                                      {"mistral3", "mistral"},
                                                      {"qwen3_5", "qwen3_5_text"},
                                                      {"qwen3_5_moe", "qwen3_5_moe_text"},
                                                      {"lfm2_vl", "lfm2"},
                                                      {"aya_vision", "cohere2"},
                                                      {"cohere2_vision", "cohere2"},
                                                      {"llava", "llama"},
                                                      {"llava_next", "llama"},
                                                      {"idefics3", "llama"},
                                                      {"smolvlm", "llama"},
                                                      {"llava_onevision", "qwen2"},
                                                      {"internvl", "qwen2"},
                                                      {"qwen2_vl", "qwen2_vl"},
                                                      {"qwen2_5_vl", "qwen2_5_vl"},
                                                      {"qwen3_vl", "qwen3_vl_text"}});

template <typename Table>
std::string_view lookUp(const Table& table, std::string_view type)
{
    const auto* found = std::ranges::find(table, type, &Renaming::first);
    return found == table.end() ? std::string_view() : found->second;
}

JsonView towerOf(const JsonView& config)
{
    return config["text_config"] ? config["text_config"] : config["llm_config"];
}

void useOnePosition(json::object& settings)
{
    if (!JsonView(settings["rope_parameters"], "the config")["rope_theta"])
        settings.emplace("rope_theta", 1e6);
    for (const char* key : {"rope_scaling", "rope_parameters"}) {
        json::object* rotary = settings[key].if_object();
        if (!rotary)
            continue;
        rotary->erase("mrope_section");
        rotary->erase("mrope_interleaved");
        for (const char* kind : {"type", "rope_type"}) {
            if ((*rotary)[kind] == "mrope")
                (*rotary)[kind] = "default";
        }
    }
}

} // namespace

bool hasTextTower(const JsonView& config)
{
    return towerOf(config) || !lookUp(threePositions, config["model_type"].textOr("")).empty();
}

json::object textSettings(const JsonView& config)
{
    std::string type = config["model_type"].text();
    const JsonView tower = towerOf(config);
    json::object settings = (tower ? tower : config).object();
    if (tower) {
        if (type == "paligemma")
            config["model_type"].reject(
                "is paligemma, whose prompt attends in both directions. That is not implemented");
        const std::string_view usual = lookUp(usualTowers, type);
        type = tower["model_type"].textOr(usual.empty() ? type : usual);
        // Ministral 3 is tied unless its config says otherwise.
        if (const JsonView tied = config["tie_word_embeddings"]; tied.flagOr(type == "ministral3"))
            settings["tie_word_embeddings"] = true;
    }
    if (const std::string_view family = lookUp(threePositions, type); !family.empty()) {
        type = family;
        useOnePosition(settings);
    }
    settings["model_type"] = type;
    return settings;
}

} // namespace ga
