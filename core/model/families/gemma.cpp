// The Gemmas: scaled embeddings, and from the second on a norm on both sides of each branch.
#include "core/base/limits.h"
#include "core/model/families/families.h"
#include "core/model/families/llama_layer.h"
#include "core/model/families/refusals.h"
#include "core/model/families/rotary_settings.h"

#include <cmath>
#include <cstdlib>
#include <utility>

namespace ga {
namespace {

void useGemmaScaling(Architecture& model)
{
    model.norm.plusOne = true;
    model.embedding.scale = std::sqrt(model.facts.hiddenSize);
}

void gemma(const JsonView& config, Architecture& model)
{
    stackLayers(model, llamaLayers, llamaLayer(config, model));
    useGemmaScaling(model);
}

Layer withGemmaNorms(Layer layer)
{
    layer.mixerOutputNorm = "post_attention_layernorm";
    layer.mlpNorm = "pre_feedforward_layernorm";
    layer.mlpOutputNorm = "post_feedforward_layernorm";
    return layer;
}

/// What Gemma 2 and 3 share. The last layer of every `period` is global.
void laterGemma(const JsonView& config, Architecture& model, Layer layer, int period)
{
    layer = withGemmaNorms(layer);
    layer.attention->scoreScale = 1 / std::sqrt(positiveNumber(config["query_pre_attn_scalar"]));
    stackLayers(model, llamaLayers, layer);
    slideWindows(model, config["sliding_window"], config["layer_types"],
                 [&](int index) { return (index + 1) % period != 0; });
    useGemmaScaling(model);
    model.activation = activationOf(config["hidden_activation"]);
    model.head.cap = optionalBound(config["final_logit_softcapping"]);
}

void gemma2(const JsonView& config, Architecture& model)
{
    laterGemma(config, model, llamaLayer(config, model), 2);
    model.scoreCap = optionalBound(config["attn_logit_softcapping"]);
}

void gemma3(const JsonView& config, Architecture& model)
{
    const Layer layer = withQueryKeyNorms(unrotatedLayer(config, model));
    readTwoRotaries(config, config["rope_theta"], config["rope_local_base_freq"], false, model);
    laterGemma(config, model, layer, config["sliding_window_pattern"].integer(1));
    useSecondRotaryInWindows(model);
}

/// The sizes of one layer's heads, which "per_layer_config" or else the keys for global layers give.
ModelFacts gemma4Heads(const JsonView& config, ModelFacts facts, int index, bool global)
{
    const JsonView all = config["per_layer_config"];
    if (global && !all.exists()) {
        facts.headSize = config["global_head_dim"].integer(1, limits::headSize);
        if (config["attention_k_eq_v"].flagOr(false))
            groupHeads(config["num_global_key_value_heads"], facts);
    }
    for (const auto& entry : all ? all.object() : json::object()) {
        if (std::strtol(entry.key_c_str(), nullptr, 10) != index)
            continue;
        const JsonView own = all[entry.key()];
        for (const auto& setting : own.object()) {
            if (setting.key() != "head_dim" && setting.key() != "num_key_value_heads")
                refuseSetting(own[setting.key()]);
        }
        if (own["head_dim"])
            facts.headSize = own["head_dim"].integer(1, limits::headSize);
        groupHeads(own["num_key_value_heads"], facts);
    }
    return facts;
}

/// The last layers read the keys and values of the last layer of their kind that makes its own.
void shareKeys(const JsonView& config, Architecture& model)
{
    const JsonView count = config["num_kv_shared_layers"];
    const int first = model.facts.layers - (count ? count.integer(0, model.facts.layers - 1) : 0);
    for (Layer& layer : std::span(model.layers).subspan(first)) {
        Attention& attention = *layer.attention;
        for (int index = 0; index < first; ++index) {
            if (model.layers[index].attention->window == attention.window)
                attention.keysFrom = index;
        }
        if (attention.keysFrom < 0 ||
            model.layers[attention.keysFrom].attention->kvHeads != attention.kvHeads)
            count.reject("leaves a layer with no earlier one of its kind to take keys from");
        if (config["use_double_wide_mlp"].flagOr(false))
            layer.mlp = gatedMlp("mlp.", model.facts.hiddenSize, 2 * layer.mlp->up.outputs);
    }
}

void addLayerInputs(const JsonView& config, Architecture& model, Layer& layer)
{
    const int hidden = model.facts.hiddenSize;
    const int size = config["hidden_size_per_layer_input"].integer(1, limits::hiddenSize);
    Projection projection("per_layer_model_projection", hidden, model.facts.layers * size, false);
    projection.scale = 1 / std::sqrt(hidden);
    model.layerEmbedding = {
        "embed_tokens_per_layer",
        config["vocab_size_per_layer_input"].integer(model.facts.vocabulary, limits::vocabulary), size,
        projection, "per_layer_projection_norm"};
    layer.input = {{"per_layer_input_gate", hidden, size, false},
                   {"per_layer_projection", size, hidden, false},
                   "post_per_layer_input_norm"};
}

void gemma4(const JsonView& config, Architecture& model)
{
    if (const JsonView both = config["use_bidirectional_attention"]; both.isOn() && both.raw() != "vision")
        refuseSetting(both);
    const ModelFacts& facts = model.facts;
    Layer layer = withGemmaNorms(unrotatedLayer(config, model));
    layer.outputScale = "layer_scalar";
    if (config["hidden_size_per_layer_input"].isOn())
        addLayerInputs(config, model, layer);
    if (config["enable_moe_block"].flagOr(false)) {
        Experts& experts = layer.experts.emplace(
            readExperts(config, "", facts.hiddenSize, config["moe_intermediate_size"], true));
        experts.router.name = "router.proj";
        experts.router.scale = 1 / std::sqrt(facts.hiddenSize);
        experts.norms = {"router.scale", "pre_feedforward_layernorm_2", "post_feedforward_layernorm_2",
                         "post_feedforward_layernorm_1", "router.per_expert_scale"};
    }
    stackLayers(model, llamaLayers, layer);

    std::vector<bool> sliding = markedLayers(config["layer_types"], facts, {"sliding_attention"},
                                             [](int index) { return (index + 1) % 6 != 0; });
    sliding.back() = false;
    std::array<int, 2> headSizes{}; // of the global layers, and of those with a window
    for (int index = 0; index < facts.layers; ++index) {
        Layer& own = model.layers[index];
        separateAttention(own, gemma4Heads(config, facts, index, !sliding[index]), "self_attn.",
                          {"q_proj", "k_proj", "v_proj", "o_proj"}, config["attention_bias"].flagOr(false));
        own = withQueryKeyNorms(own);
        Attention& attention = *own.attention;
        attention.normsValues = true;
        attention.scoreScale = 1;
        attention.rotary = sliding[index] ? 1 : 0;
        if (sliding[index])
            attention.window = config["sliding_window"].integer(1);
        else if (config["attention_k_eq_v"].flagOr(false))
            attention.value = attention.key;
        if (const int before = std::exchange(headSizes[attention.rotary], attention.headSize);
            before != 0 && before != attention.headSize)
            config["per_layer_config"].reject("must give the layers of one kind heads of one size");
    }
    const JsonView sets = config["rope_parameters"];
    model.rotaries = {readRotary(config, sets["full_attention"], config["rope_theta"], headSizes[0])};
    if (headSizes[1] > 0)
        model.rotaries.push_back(
            readRotary(config, sets["sliding_attention"], config["rope_theta"], headSizes[1]));
    shareKeys(config, model);
    model.embedding.scale = std::sqrt(facts.hiddenSize);
    model.activation = activationOf(config["hidden_activation"]);
    model.head.cap = optionalBound(config["final_logit_softcapping"]);
}

constexpr auto gemmaTable = std::to_array<Family>({
    {"gemma", gemma,
     R"(vocab_size=256000 hidden_size=3072 intermediate_size=24576 num_hidden_layers=28 num_attention_heads=16
        num_key_value_heads=16 head_dim=256 max_position_embeddings=8192 hidden_act="gelu_pytorch_tanh"
        tie_word_embeddings=true)"},
    {"gemma2", gemma2,
     R"(vocab_size=256000 hidden_size=2304 intermediate_size=9216 num_hidden_layers=26 num_attention_heads=8
        num_key_value_heads=4 head_dim=256 max_position_embeddings=8192 hidden_activation="gelu_pytorch_tanh"
        query_pre_attn_scalar=256 sliding_window=4096 attn_logit_softcapping=50 final_logit_softcapping=30
        tie_word_embeddings=true)"},
    {"gemma3_text", gemma3,
     R"(vocab_size=262208 hidden_size=2304 intermediate_size=9216 num_hidden_layers=26 num_attention_heads=8
        num_key_value_heads=4 head_dim=256 max_position_embeddings=131072 hidden_activation="gelu_pytorch_tanh"
        query_pre_attn_scalar=256 sliding_window=4096 sliding_window_pattern=6 rope_theta=1e6
        rope_local_base_freq=1e4 tie_word_embeddings=true)"},
    {"gemma4_text", gemma4,
     R"(vocab_size=262144 hidden_size=2304 intermediate_size=9216 num_hidden_layers=30 num_attention_heads=8
        num_key_value_heads=4 head_dim=256 global_head_dim=512 max_position_embeddings=131072 sliding_window=512
        hidden_activation="gelu_pytorch_tanh" vocab_size_per_layer_input=262144 hidden_size_per_layer_input=256
        tie_word_embeddings=true
        rope_parameters={"sliding_attention":{"rope_theta":1e4},
            "full_attention":{"rope_type":"proportional","partial_rotary_factor":0.25,"rope_theta":1e6}})",
     "top_k_experts=num_experts_per_tok", "use_bidirectional_attention per_layer_config"},
});

} // namespace

std::span<const Family> gemmaFamilies()
{
    return gemmaTable;
}

} // namespace ga
