#include "core/experiments/common/runtimes.h"

#include "core/checkpoint/gguf/families.h"
#include "core/model/families/families.h"
#include "core/profile/command.h"
#include "core/source/model_source.h"

namespace ga {
namespace {

bool isStoredAsGguf(const ModelSource& source)
{
    return source.config().path.extension() != ".json";
}

/// A model that is no GGUF file yet goes by the name that its converted file would have.
std::string llamaModelFlag(const ModelSource& source)
{
    if (!isStoredAsGguf(source) || !source.identitySoFar().base.empty())
        return "-m " + shellWord(shortName(source.name()) + ".gguf");
    if (!source.commit().empty() && source.name().find(':') != std::string::npos)
        return "-hf " + shellWord(source.name());
    return "-m " + shellWord(std::filesystem::absolute(source.config().path).string());
}

std::string llamaLine(const ModelSource& source, const Architecture& model, const Serving& serving)
{
    std::string line = serving.rotation ? "" : "LLAMA_ATTN_ROT_DISABLE=1 ";
    line += "llama-server " + llamaModelFlag(source);
    if (serving.length > 0)
        line += formatted(" -c {}", serving.length);
    const auto& [kind, factor] = serving.stretch;
    const int trained = model.facts.contextLimit;
    if (kind == "ntk")
        line += formatted(" --rope-freq-base {:.0f}",
                          stretched(model.rotaries[0], serving.stretch, trained).theta);
    else if (!kind.empty())
        line += formatted(" --rope-scaling {} --rope-scale {}", kind, factor);
    if (kind == "yarn")
        line += formatted(" --yarn-orig-ctx {}", trained);
    // The server would cut the context down to what the file says.
    if (trained > 0 && serving.length > trained)
        line += formatted(" --override-kv {}.context_length=int:{}",
                          ggufFamilyFor(model.facts.type)->architecture, serving.length);
    if (!serving.keys.empty())
        line += formatted(" -fa on -ctk {} -ctv {}", serving.keys, serving.values);
    return line;
}

std::string ollamaLine(const Serving& serving)
{
    std::string line = serving.length > 0 ? formatted("OLLAMA_CONTEXT_LENGTH={} ", serving.length) : "";
    if (!serving.ollamaType.empty())
        line += formatted("OLLAMA_FLASH_ATTENTION=1 OLLAMA_KV_CACHE_TYPE={} ", serving.ollamaType);
    return (serving.rotation ? "" : "LLAMA_ATTN_ROT_DISABLE=1 ") + line + "ollama serve";
}

json::object ropeOverride(const Architecture& model, const Stretch& stretch)
{
    const Rotary rotary = stretched(model.rotaries[0], stretch, model.facts.contextLimit);
    json::object rope{{"rope_type", stretch.kind == "ntk" ? "default" : stretch.kind},
                      {"rope_theta", std::round(rotary.theta)}};
    if (stretch.kind != "ntk")
        rope["factor"] = stretch.factor;
    if (stretch.kind == "yarn")
        rope["original_max_position_embeddings"] = model.facts.contextLimit;
    if (model.facts.rotaryFraction < 1)
        rope["partial_rotary_factor"] = model.facts.rotaryFraction;
    return rope;
}

std::string vllmLine(const ModelSource& source, const Architecture& model, const Serving& serving)
{
    const ModelIdentity& identity = source.identitySoFar();
    std::string line = "vllm serve " + shellWord(identity.source);
    if (!identity.revision.empty())
        line += " --revision " + shellWord(identity.revision);
    if (serving.length > 0)
        line += formatted(" --max-model-len {}", serving.length);
    json::object overrides;
    if (!serving.stretch.kind.empty())
        overrides["rope_parameters"] = ropeOverride(model, serving.stretch);
    // vLLM itself multiplies the length by the factor of a linear scaling or of YaRN.
    if (model.facts.contextLimit > 0 && serving.length > model.facts.contextLimit * serving.stretch.factor)
        line = "VLLM_ALLOW_LONG_MAX_MODEL_LEN=1 " + line;
    if (!overrides.empty() && serving.stretch.kind == "ntk")
        overrides["max_position_embeddings"] = serving.length;
    if (!overrides.empty())
        line += " --hf-overrides " + shellWord(toJsonText(overrides));
    return serving.vllmType.empty() ? line : line + " --kv-cache-dtype " + serving.vllmType;
}

} // namespace

std::vector<std::pair<std::string, std::string>> RunLines::named() const
{
    std::vector<std::pair<std::string, std::string>> lines{
        {"llama.cpp", llamaCpp}, {"Ollama", ollama}, {"vLLM", vllm}};
    std::erase_if(lines, [](const auto& line) { return line.second.empty(); });
    return lines;
}

bool vllmLoads(const ModelSource& source)
{
    return !isStoredAsGguf(source) && source.identitySoFar().base.empty();
}

RunLines linesFor(const ModelSource& source, const Serving& serving)
{
    const Architecture model = describeModel(source.config());
    const bool stretches = !serving.stretch.kind.empty();
    const bool beyond = model.facts.contextLimit > 0 && serving.length > model.facts.contextLimit;
    RunLines lines;
    if (ggufFamilyFor(model.facts.type)) {
        lines.llamaCpp = llamaLine(source, model, serving);
        if (!stretches && !beyond)
            lines.ollama = ollamaLine(serving);
    }
    // With two sets of positions, the form of vLLM's override depends on the family.
    if (vllmLoads(source) && (!stretches || model.rotaries.size() == 1))
        lines.vllm = vllmLine(source, model, serving);
    return lines;
}

json::object linesJson(const RunLines& lines)
{
    return {{"llama.cpp", textOrNull(lines.llamaCpp)},
            {"ollama", textOrNull(lines.ollama)},
            {"vllm", textOrNull(lines.vllm)}};
}

RunLines linesFrom(const JsonView& view)
{
    return {view["llama.cpp"].textOr(""), view["ollama"].textOr(""), view["vllm"].textOr("")};
}

} // namespace ga
