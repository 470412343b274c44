// Decoders that share Llama's tensor names. Each mapping starts from Llama's layer and changes what differs.
#include "core/base/limits.h"
#include "core/model/families/families.h"
#include "core/model/families/rotary_settings.h"
#include "core/model/families/settings.h"

#include <cmath>

namespace ga {
namespace {

constexpr const char* prefix = "layers.";

Mlp gatedMlp(int hiddenSize, int size, bool bias)
{
    Mlp mlp = plainMlp("mlp.up_proj", "mlp.down_proj", hiddenSize, size, bias);
    mlp.gate = Projection("mlp.gate_proj", hiddenSize, size, bias);
    return mlp;
}

/// Everything but the positions.
Layer unrotatedLayer(const JsonView& config, Architecture& model)
{
    ModelFacts& facts = model.facts;
    if (config["head_dim"])
        facts.headSize = config["head_dim"].integer(1, limits::headSize);
    else
        splitHeads(config, facts);
    groupHeads(config["num_key_value_heads"], facts);
    model.norm = {.centred = false, .epsilon = positiveNumber(config["rms_norm_eps"])};
    model.activation = activationOf(config["hidden_act"]);
    model.embedding.tokens = "embed_tokens";
    model.head.norm = "norm";

    Layer layer;
    separateAttention(layer, facts, "self_attn.", {"q_proj", "k_proj", "v_proj", "o_proj"},
                      config["attention_bias"].flagOr(false));
    layer.mlp = gatedMlp(facts.hiddenSize, mlpSize(config, facts), config["mlp_bias"].flagOr(false));
    layer.attentionNorm = "input_layernorm";
    layer.mlpNorm = "post_attention_layernorm";
    return layer;
}

Layer llamaLayer(const JsonView& config, Architecture& model)
{
    Layer layer = unrotatedLayer(config, model);
    model.rotaries = {readRotary(config, model.facts.headSize)};
    return layer;
}

Layer withQueryKeyNorms(Layer layer)
{
    layer.queryNorm = "self_attn.q_norm";
    layer.keyNorm = "self_attn.k_norm";
    return layer;
}

void biasAttention(Layer& layer, bool inputs, bool output)
{
    layer.query.bias = layer.key.bias = layer.value.bias = inputs;
    layer.output.bias = output;
}

void slideEveryLayer(const JsonView& config, Architecture& model)
{
    if (config["sliding_window"]) {
        for (Layer& layer : model.layers)
            layer.window = config["sliding_window"].integer(1);
    }
}

Experts readExperts(const JsonView& config, bool normalise)
{
    const int count = config["num_experts"].integer(1, limits::experts);
    return {count, config["num_experts_per_tok"].integer(1, count), normalise};
}

void llama(const JsonView& config, Architecture& model)
{
    stackLayers(model, prefix, llamaLayer(config, model));
}

void mistral(const JsonView& config, Architecture& model)
{
    llama(config, model);
    slideWindows(model, config["sliding_window"], config["layer_types"], [](int) { return true; });
}

void mixtral(const JsonView& config, Architecture& model)
{
    Layer layer = llamaLayer(config, model);
    layer.experts = readExperts(config, true);
    stackLayers(model, prefix, layer);
    slideEveryLayer(config, model);
}

void slideUpperLayers(const JsonView& config, Architecture& model)
{
    if (config["use_sliding_window"].flagOr(false))
        slideWindows(model, config["sliding_window"], config["layer_types"],
                     [&](int layer) { return layer >= config["max_window_layers"].integer(); });
}

void qwen2(const JsonView& config, Architecture& model)
{
    Layer layer = llamaLayer(config, model);
    biasAttention(layer, true, false);
    stackLayers(model, prefix, layer);
    slideUpperLayers(config, model);
}

void qwen3(const JsonView& config, Architecture& model)
{
    stackLayers(model, prefix, withQueryKeyNorms(llamaLayer(config, model)));
    slideUpperLayers(config, model);
}

void qwen3Moe(const JsonView& config, Architecture& model)
{
    const Layer dense = withQueryKeyNorms(llamaLayer(config, model));
    stackLayers(model, prefix, dense);
    const Experts experts = readExperts(config, config["norm_topk_prob"].flagOr(false));
    const int size = config["moe_intermediate_size"].integer(1, limits::mlpSize);
    const int step = config["decoder_sparse_step"].integer(1, limits::layers);
    for (int index = step - 1; index < model.facts.layers; index += step) {
        model.layers[index].experts = experts;
        model.layers[index].mlp = gatedMlp(model.facts.hiddenSize, size, false);
    }
    if (const JsonView list = config["mlp_only_layers"]) {
        for (const JsonView& item : list.items()) {
            if (const int index = item.integer(); index < model.facts.layers) {
                model.layers[index].experts.reset();
                model.layers[index].mlp = dense.mlp;
            }
        }
    }
    if (config["use_sliding_window"].flagOr(false))
        slideEveryLayer(config, model);
}

void smollm3(const JsonView& config, Architecture& model)
{
    llama(config, model);
    const JsonView list = config["no_rope_layers"];
    const std::vector<JsonView> rotates = list ? list.items() : std::vector<JsonView>();
    if (list && rotates.size() < model.layers.size())
        list.reject("must have an entry for every layer");
    for (int index = 0; index < model.facts.layers; ++index) {
        if (list ? rotates[index].integer() == 0
                 : (index + 1) % config["no_rope_layer_interval"].integer(1) == 0)
            model.layers[index].rotary = -1;
    }
    const bool slides = config["use_sliding_window"].flagOr(false);
    slideWindows(model, config["sliding_window"], config["layer_types"],
                 [&](int layer) { return slides && model.layers[layer].rotary < 0; });
}

void useGemmaScaling(Architecture& model)
{
    model.norm.plusOne = true;
    model.embedding.scale = std::sqrt(model.facts.hiddenSize);
}

void gemma(const JsonView& config, Architecture& model)
{
    llama(config, model);
    useGemmaScaling(model);
}

/// What Gemma 2 and 3 share. The last layer of every `period` is global.
void laterGemma(const JsonView& config, Architecture& model, Layer layer, int period)
{
    layer.attentionOutputNorm = "post_attention_layernorm";
    layer.mlpNorm = "pre_feedforward_layernorm";
    layer.mlpOutputNorm = "post_feedforward_layernorm";
    layer.scoreScale = 1 / std::sqrt(positiveNumber(config["query_pre_attn_scalar"]));
    stackLayers(model, prefix, layer);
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
    const JsonView sets = config["rope_parameters"];
    const JsonView global = sets["full_attention"];
    if (sets && !global && !sets["sliding_attention"])
        sets.reject("must have \"full_attention\" and \"sliding_attention\"");
    model.rotaries = {
        readRotary(config, config["rope_scaling"] ? config["rope_scaling"] : global,
                   (global["rope_theta"] ? global : config)["rope_theta"], model.facts.headSize),
        readRotary(config, sets["sliding_attention"], config["rope_local_base_freq"], model.facts.headSize)};
    laterGemma(config, model, layer, config["sliding_window_pattern"].integer(1));
    for (Layer& each : model.layers)
        each.rotary = each.window > 0 ? 1 : 0;
}

void olmo(const JsonView& config, Architecture& model)
{
    llama(config, model);
    model.norm = {.learned = false, .epsilon = 1e-5};
    model.clip = optionalBound(config["clip_qkv"]);
}

void olmo2(const JsonView& config, Architecture& model)
{
    Layer layer = withQueryKeyNorms(llamaLayer(config, model));
    layer.attentionNorm = layer.mlpNorm = "";
    layer.attentionOutputNorm = "post_attention_layernorm";
    layer.mlpOutputNorm = "post_feedforward_layernorm";
    stackLayers(model, prefix, layer);
    model.normPerHead = false;
}

void olmoe(const JsonView& config, Architecture& model)
{
    Layer layer = withQueryKeyNorms(llamaLayer(config, model));
    layer.experts = readExperts(config, config["norm_topk_prob"].flagOr(false));
    stackLayers(model, prefix, layer);
    model.normPerHead = false;
    model.clip = optionalBound(config["clip_qkv"]);
}

void phi(const JsonView& config, Architecture& model)
{
    Layer layer = llamaLayer(config, model);
    biasAttention(layer, true, true);
    layer.output.name = "self_attn.dense";
    layer.mlp = plainMlp("mlp.fc1", "mlp.fc2", model.facts.hiddenSize, layer.mlp.up.outputs, true);
    layer.mlpNorm.clear();
    if (config["qk_layernorm"].flagOr(false)) {
        layer.queryNorm = "self_attn.q_layernorm";
        layer.keyNorm = "self_attn.k_layernorm";
    }
    stackLayers(model, prefix, layer);
    model.residual = Residual::Parallel;
    model.norm = {.epsilon = positiveNumber(config["layer_norm_eps"])};
    model.head.norm = "final_layernorm";
    model.head.bias = true;
}

void phi3(const JsonView& config, Architecture& model)
{
    Layer layer = llamaLayer(config, model);
    fusedAttention(layer, model.facts, "self_attn.qkv_proj", 1, "self_attn.o_proj", false);
    const int size = layer.mlp.up.outputs;
    const Projection both("mlp.gate_up_proj", model.facts.hiddenSize, 2 * size, false);
    layer.mlp.gate = both.part(0, size);
    layer.mlp.up = both.part(size, size);
    stackLayers(model, prefix, layer);
    slideEveryLayer(config, model);
}

void starcoder2(const JsonView& config, Architecture& model)
{
    const bool bias = config["use_bias"].flagOr(true);
    Layer layer = llamaLayer(config, model);
    biasAttention(layer, bias, bias);
    layer.mlp = plainMlp("mlp.c_fc", "mlp.c_proj", model.facts.hiddenSize, layer.mlp.up.outputs, bias);
    stackLayers(model, prefix, layer);
    slideEveryLayer(config, model);
    model.norm = {.epsilon = positiveNumber(config["norm_epsilon"])};
}

constexpr auto llamaTable = std::to_array<Family>({
    {"llama", llama, "intermediate_size=11008"},
    {"mistral", mistral,
     "intermediate_size=14336 num_key_value_heads=8 max_position_embeddings=131072 sliding_window=4096"},
    {"mixtral", mixtral,
     R"(intermediate_size=14336 num_key_value_heads=8 max_position_embeddings=131072 rms_norm_eps=1e-5
        rope_theta=1e6 num_experts=8 num_experts_per_tok=2)",
     "num_local_experts=num_experts"},
    {"qwen2", qwen2,
     R"(vocab_size=151936 intermediate_size=22016 num_key_value_heads=32 max_position_embeddings=32768
        sliding_window=4096 max_window_layers=28)"},
    {"qwen3", qwen3,
     R"(vocab_size=151936 intermediate_size=22016 num_key_value_heads=32 max_position_embeddings=32768
        sliding_window=4096 max_window_layers=28 head_dim=128)"},
    {"qwen3_moe", qwen3Moe,
     R"(vocab_size=151936 hidden_size=2048 intermediate_size=6144 num_hidden_layers=24 num_key_value_heads=4
        max_position_embeddings=32768 sliding_window=4096 num_experts=128 num_experts_per_tok=8
        moe_intermediate_size=768 decoder_sparse_step=1)",
     "num_local_experts=num_experts"},
    {"smollm3", smollm3,
     R"(vocab_size=128256 hidden_size=2048 intermediate_size=11008 num_hidden_layers=36 num_attention_heads=16
        num_key_value_heads=4 max_position_embeddings=32768 rope_theta=2e6 no_rope_layer_interval=4
        tie_word_embeddings=true)"},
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
    {"olmo", olmo, "vocab_size=50304 intermediate_size=11008"},
    {"olmo2", olmo2, "vocab_size=50304 intermediate_size=11008 rms_norm_eps=1e-5"},
    {"olmoe", olmoe,
     R"(vocab_size=50304 hidden_size=2048 intermediate_size=2048 num_hidden_layers=16 num_attention_heads=16
        max_position_embeddings=4096 rms_norm_eps=1e-5 num_experts=64 num_experts_per_tok=8)",
     "num_local_experts=num_experts"},
    {"phi", phi,
     R"(vocab_size=51200 hidden_size=2048 intermediate_size=8192 num_hidden_layers=24 hidden_act="gelu_new"
        partial_rotary_factor=0.5)"},
    {"phi3", phi3,
     R"(vocab_size=32064 hidden_size=3072 intermediate_size=8192 max_position_embeddings=4096
        original_max_position_embeddings=4096 rms_norm_eps=1e-5)"},
    {"starcoder2", starcoder2,
     R"(vocab_size=49152 hidden_size=3072 intermediate_size=12288 num_hidden_layers=30 num_attention_heads=24
        num_key_value_heads=2 max_position_embeddings=4096 hidden_act="gelu_pytorch_tanh" norm_epsilon=1e-5
        tie_word_embeddings=true)"},
});

} // namespace

std::span<const Family> llamaFamilies()
{
    return llamaTable;
}

} // namespace ga
