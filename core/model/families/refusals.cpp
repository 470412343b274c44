#include "core/model/families/refusals.h"

#include "core/base/error.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace ga {
namespace {

/// In lower case, and with nothing but letters and digits.
std::string lettersOf(std::string_view name)
{
    std::string letters;
    for (const unsigned char byte : name) {
        if (std::isalnum(byte) != 0)
            letters += static_cast<char>(std::tolower(byte));
    }
    return letters;
}

/// transformers names each class after its family, and then after its head.
bool isStockClass(std::string_view path, std::string_view type)
{
    const std::string family = lettersOf(type.substr(0, type.rfind("_text")));
    const std::string name = lettersOf(path.substr(path.rfind('.') + 1));
    const std::string head = name.starts_with(family) ? name.substr(family.size()) : "";
    return head.starts_with("for") || head == "model" || head == "textmodel" || head == "lmheadmodel";
}

} // namespace

void refuseOtherKinds(const JsonView& config, const std::string& source)
{
    const std::string type = config["model_type"].textOr(config["ssm_cfg"].exists() ? "mamba" : "");
    if (type.find("mamba") != std::string::npos || type.starts_with("rwkv") || type == "xlstm")
        fail("{}: a {} model has no attention, so it has no A(d) to measure.", source, type.substr(0, 100));
    if (type == "hf_olmo" || (type == "olmo" && config["d_model"].exists()))
        fail("{}: this is OLMo's original format. Load its -hf conversion, such as allenai/OLMo-7B-hf.",
             source);
    if (type.empty() && config["__version__"])
        fail("{}: this is from early sentence-transformers. Give a folder with all its files, or its folder "
             "0_Transformer.",
             source);
    if (type.starts_with("RefinedWeb"))
        fail("{}: this is Falcon's original format. Load a revision whose model_type is \"falcon\".", source);
}

void checkIsStockModel(const JsonView& config, std::vector<std::string>& notes)
{
    constexpr const char* advice =
        "and its own code is never run. If it computes what the stock model does, remove this key";

    const JsonView classes = config["architectures"];
    for (const JsonView& name :
         classes&& classes.raw().is_array() ? classes.items() : std::vector<JsonView>()) {
        if (std::ranges::any_of(std::array{"Bidirectional", "BiModel", "BiFor"}, [&](const char* mark) {
                return name.textOr("").find(mark) != std::string::npos;
            }))
            classes.reject(formatted("names {:.100}, which attends both ways, {}", name.text(), advice));
    }
    for (const auto& member : config.object()) {
        const std::string_view key = member.key();
        const bool denies =
            (key == "causal" || key == "causal_attention" || key == "causal_mask") && member.value() == false;
        if (denies || (key.find("bidirectional") != std::string::npos && member.value() == true))
            refuseSetting(config[key]);
    }

    const JsonView code = config["auto_map"];
    if (!code || !code.raw().is_object())
        return;
    bool hasCode = false;
    for (const auto& member : code.object()) {
        if (!member.key().starts_with("AutoModel"))
            continue;
        hasCode = true;
        if (const std::string name = code[member.key()].text();
            !isStockClass(name, config["model_type"].text()))
            code.reject(formatted("names {:.100}, which is not the stock model, {}", name, advice));
    }
    if (hasCode)
        notes.push_back(formatted("The model comes with code of its own, which was not run. It was measured "
                                  "as the stock {} of transformers.",
                                  config["model_type"].text()));
}

void refuseUnimplemented(const JsonView& config, const Architecture& model, std::string_view implemented)
{
    const auto isRead = [&](std::string_view key) { return implemented.find(key) != std::string::npos; };
    for (const char* key :
         {"add_cross_attention", "use_bidirectional_attention", "attention_chunk_size",
          "attention_multiplier", "dual_chunk_attention_config", "use_dynamic_ntk", "use_logn_attn",
          "rope_interleaved", "use_mrope", "attn_temperature_tuning", "blocksparse_block_size",
          "kv_lora_rank", "per_layer_config", "pruned_heads", "is_encoder_decoder"}) {
        if (config[key].isOn() && !isRead(key))
            refuseSetting(config[key]);
    }
    if (config["alibi"].isOn() && model.alibi == Alibi::None)
        refuseSetting(config["alibi"]);
    if (config["is_causal"].flagOr(!model.facts.encoder) == model.facts.encoder)
        refuseSetting(config["is_causal"]);
    if (model.facts.encoder && config["is_decoder"].isOn())
        refuseSetting(config["is_decoder"]);
    const JsonView positions = config["position_embedding_type"];
    if (model.facts.encoder && !isRead("position_embedding_type") &&
        positions.textOr("absolute") != "absolute")
        refuseSetting(positions);
}

void refuseSetting(const JsonView& setting)
{
    setting.reject(formatted("is {}, which would change attention and is not implemented",
                             toJsonText(setting.raw()).substr(0, 100)));
}

} // namespace ga
