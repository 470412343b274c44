// Decoders with attention in every layer, and experts in place of the MLP.
#include "core/base/limits.h"
#include "core/model/families/families.h"
#include "core/model/families/llama_layer.h"
#include "core/model/families/refusals.h"
#include "core/model/families/rotary_settings.h"

#include <cmath>

namespace ga {
namespace {

/// The experts take the MLP's place and its size.
Layer withExperts(Layer layer, const JsonView& config, const ModelFacts& facts, bool normalise)
{
    layer.experts = readExperts(config, "mlp.", facts.hiddenSize, config["intermediate_size"], normalise);
    layer.mlp.reset();
    return layer;
}

void mixtral(const JsonView& config, Architecture& model)
{
    stackLayers(model, llamaLayers, withExperts(llamaLayer(config, model), config, model.facts, true));
    slideEveryLayer(config, model);
}

void olmoe(const JsonView& config, Architecture& model)
{
    stackLayers(model, llamaLayers,
                withExperts(withQueryKeyNorms(llamaLayer(config, model)), config, model.facts,
                            config["norm_topk_prob"].flagOr(false)));
    model.normPerHead = false;
    model.clip = optionalBound(config["clip_qkv"]);
}

void qwen2Moe(const JsonView& config, Architecture& model)
{
    Layer layer = llamaLayer(config, model);
    biasAttention(layer, config["qkv_bias"].flagOr(true), false);
    stackLayers(model, llamaLayers, layer);
    addQwenExperts(config, model, config["norm_topk_prob"].flagOr(false), true);
    if (config["use_sliding_window"].flagOr(false))
        slideWindows(model, config["sliding_window"], config["layer_types"], [&](int index) {
            return index % 2 == 0 && index < config["max_window_layers"].integer();
        });
}

void qwen3Moe(const JsonView& config, Architecture& model)
{
    stackLayers(model, llamaLayers, withQueryKeyNorms(llamaLayer(config, model)));
    addQwenExperts(config, model, config["norm_topk_prob"].flagOr(false), false);
    if (config["use_sliding_window"].flagOr(false))
        slideEveryLayer(config, model);
}

void gptOss(const JsonView& config, Architecture& model)
{
    if (config["swiglu_limit"].finiteOr(7) != 7)
        refuseSetting(config["swiglu_limit"]);
    Layer layer = withExperts(llamaLayer(config, model), config, model.facts, true);
    layer.attention->sinks = "self_attn.sinks";
    Experts& experts = *layer.experts;
    experts.router.name = "mlp.router";
    experts.router.bias = experts.each.gate->bias = experts.each.up.bias = experts.each.down.bias = true;
    stackLayers(model, llamaLayers, layer);
    slideWindows(model, config["sliding_window"], config["layer_types"],
                 [](int index) { return index % 2 == 0; });
    model.activation = Activation::ClampedSwish;
    model.upActivation = Activation::ClampedPlusOne;
    model.stacksTransposed = model.stacksInterleaved = true;
}

Attention latentAttention(const JsonView& config, const ModelFacts& facts, int rotated)
{
    const bool bias = config["attention_bias"].flagOr(false);
    const int hidden = facts.hiddenSize;
    const int heads = facts.heads;
    const int unrotated = config["qk_nope_head_dim"].integer(1, limits::headSize - rotated);
    const int valueSize = config["v_head_dim"].integer(1, limits::headSize);
    const int rank = config["kv_lora_rank"].integer(1, limits::hiddenSize);
    const int size = unrotated + rotated;
    const Projection narrow("self_attn.kv_a_proj_with_mqa", hidden, rank + rotated, bias);
    const Projection wide("self_attn.kv_b_proj", rank, heads * (unrotated + valueSize), false);
    Attention attention{heads,
                        heads,
                        size,
                        {"self_attn.q_proj", hidden, heads * size, false},
                        wide.part(0, unrotated, heads),
                        wide.part(unrotated, valueSize, heads),
                        {"self_attn.o_proj", heads * valueSize, hidden, bias}};
    attention.latent = {std::nullopt, "self_attn.q_a_layernorm", narrow.part(0, rank),
                        "self_attn.kv_a_layernorm", narrow.part(rank, rotated)};
    if (config["q_lora_rank"]) {
        const int queryRank = config["q_lora_rank"].integer(1, limits::hiddenSize);
        attention.latent->query = Projection("self_attn.q_a_proj", hidden, queryRank, bias);
        attention.query = {"self_attn.q_b_proj", queryRank, heads * size, false};
    }
    return attention;
}

void deepseekV3(const JsonView& config, Architecture& model)
{
    // transformers reads none of these, and does what their usual values say.
    for (const auto& [key, usual] : {std::pair("scoring_func", "sigmoid"), {"topk_method", "noaux_tc"}}) {
        if (config[key].textOr(usual) != usual)
            refuseSetting(config[key]);
    }
    if (config["moe_layer_freq"].finiteOr(1) != 1)
        refuseSetting(config["moe_layer_freq"]);
    ModelFacts& facts = model.facts;
    Layer layer = unrotatedLayer(config, model);
    Rotary& rotary = model.rotaries.emplace_back(
        readRotary(config, config["qk_rope_head_dim"].integer(2, limits::headSize - 1)));
    rotary.adjacentPairs = config["rope_interleave"].flagOr(false);
    layer.attention = latentAttention(config, facts, rotary.dimensions);
    facts.headSize = layer.attention->headSize;
    facts.kvHeads = 1;
    const double gain = yarnGain(rotary, rotaryParameters(config)["mscale_all_dim"].finiteOr(0));
    layer.attention->scoreScale = gain * gain / std::sqrt(facts.headSize);
    stackLayers(model, llamaLayers, layer);

    for (int index = config["first_k_dense_replace"].integer(); index < facts.layers; ++index) {
        Layer& own = model.layers[index];
        own.experts = readGroupedExperts(config, "mlp.", facts.hiddenSize);
        const int size = own.experts->each.up.outputs;
        own.mlp = gatedMlp("mlp.shared_experts.", facts.hiddenSize,
                           size * config["n_shared_experts"].integer(1, limits::mlpSize / size));
    }
}

void llama4(const JsonView& config, Architecture& model)
{
    const ModelFacts& facts = model.facts;
    Layer dense = llamaLayer(config, model);
    dense.mlp = gatedMlp("feed_forward.", facts.hiddenSize,
                         config["intermediate_size_mlp"].integer(1, limits::mlpSize));
    stackLayers(model, llamaLayers, dense);
    leaveLayersUnrotated(config, model);
    model.rotaries[0].adjacentPairs = true;
    model.stacksTransposed = true;
    // The norm comes after the rotation, which changes a length only by its amplitude.
    const bool normed = config["use_qk_norm"].flagOr(true);
    if (normed)
        model.rotaries[0].amplitude = 1;

    Experts experts =
        readExperts(config, "feed_forward.", facts.hiddenSize, config["intermediate_size"], false);
    experts.router.name = "feed_forward.router";
    experts.sigmoid = experts.weighsInput = true;
    const std::vector<bool> listed = listedLayers(config["moe_layers"], facts);
    const std::vector<bool> chunked =
        markedLayers(config["layer_types"], facts, {"chunked_attention"},
                     [&](int index) { return model.layers[index].attention->rotary >= 0; });
    for (int index = 0; index < facts.layers; ++index) {
        Layer& layer = model.layers[index];
        Attention& attention = *layer.attention;
        attention.normsQueriesAndKeys = normed && attention.rotary >= 0;
        if (attention.rotary < 0 && config["attn_temperature_tuning"].isOn())
            attention.temperature = {config["attn_scale"].finite(), config["floor_scale"].integer(1), 1};
        attention.chunked = chunked[index] && config["attention_chunk_size"];
        if (attention.chunked)
            attention.window = config["attention_chunk_size"].integer(1);
        if (config["moe_layers"] ? listed[index]
                                 : (index + 1) % config["interleave_moe_layer_step"].integer(1) == 0) {
            layer.experts = experts;
            layer.mlp = gatedMlp("feed_forward.shared_expert.", facts.hiddenSize, experts.each.up.outputs);
        }
    }
}

constexpr auto expertTable = std::to_array<Family>({
    {"mixtral", mixtral,
     R"(intermediate_size=14336 num_key_value_heads=8 max_position_embeddings=131072 rms_norm_eps=1e-5
        rope_theta=1e6 num_experts=8 num_experts_per_tok=2)",
     "num_local_experts=num_experts"},
    {"qwen3_moe", qwen3Moe,
     R"(vocab_size=151936 hidden_size=2048 intermediate_size=6144 num_hidden_layers=24 num_key_value_heads=4
        max_position_embeddings=32768 sliding_window=4096 num_experts=128 num_experts_per_tok=8
        moe_intermediate_size=768 decoder_sparse_step=1)",
     "num_local_experts=num_experts"},
    {"olmoe", olmoe,
     R"(vocab_size=50304 hidden_size=2048 intermediate_size=2048 num_hidden_layers=16 num_attention_heads=16
        max_position_embeddings=4096 rms_norm_eps=1e-5 num_experts=64 num_experts_per_tok=8)",
     "num_local_experts=num_experts"},
    {"qwen2_moe", qwen2Moe,
     R"(vocab_size=151936 hidden_size=2048 intermediate_size=5632 num_hidden_layers=24 num_attention_heads=16
        num_key_value_heads=16 max_position_embeddings=32768 sliding_window=4096 max_window_layers=28 num_experts=60
        num_experts_per_tok=4 moe_intermediate_size=1408 shared_expert_intermediate_size=5632 decoder_sparse_step=1)"},
    {"gpt_oss", gptOss,
     R"(vocab_size=201088 hidden_size=2880 intermediate_size=2880 num_hidden_layers=36 num_attention_heads=64
        num_key_value_heads=8 head_dim=64 max_position_embeddings=131072 rms_norm_eps=1e-5 sliding_window=128
        num_experts=128 num_experts_per_tok=4 attention_bias=true rope_theta=150000
        rope_parameters={"rope_type":"yarn","factor":32,"truncate":false,"original_max_position_embeddings":4096})",
     "num_local_experts=num_experts"},
    {"deepseek_v3", deepseekV3,
     R"(vocab_size=129280 hidden_size=7168 intermediate_size=18432 num_hidden_layers=61 num_attention_heads=128
        max_position_embeddings=4096 kv_lora_rank=512 q_lora_rank=1536 qk_rope_head_dim=64 qk_nope_head_dim=128
        v_head_dim=128 head_dim=64 rope_interleave=true first_k_dense_replace=3 num_experts=256 num_experts_per_tok=8
        moe_intermediate_size=2048 n_shared_experts=1 n_group=8 topk_group=4 routed_scaling_factor=2.5
        norm_topk_prob=true)",
     "n_routed_experts=num_experts num_local_experts=num_experts", "kv_lora_rank"},
    {"llama4_text", llama4,
     R"(vocab_size=202048 hidden_size=5120 intermediate_size=8192 intermediate_size_mlp=16384 num_hidden_layers=48
        num_attention_heads=40 num_key_value_heads=8 head_dim=128 max_position_embeddings=131072 rms_norm_eps=1e-5
        rope_theta=5e5 num_experts=16 num_experts_per_tok=1 interleave_moe_layer_step=1 no_rope_layer_interval=4
        attention_chunk_size=8192 attn_temperature_tuning=true floor_scale=8192 attn_scale=0.1)",
     "num_local_experts=num_experts", "attention_chunk_size attn_temperature_tuning"},
});

} // namespace

std::span<const Family> expertFamilies()
{
    return expertTable;
}

} // namespace ga
