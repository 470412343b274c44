// Decoders in which only some layers have attention.
#include "core/base/limits.h"
#include "core/model/families/families.h"
#include "core/model/families/llama_layer.h"
#include "core/model/families/refusals.h"
#include "core/model/families/rotary_settings.h"

#include <cmath>
#include <map>

namespace ga {
namespace {

constexpr int mostTaps = 1024;

struct StateSizes {
    int heads, keyHeads, keySize, valueSize;

    int keys() const { return keyHeads * keySize; }
    int values() const { return heads * valueSize; }
};

/// `keys` are those of the four sizes, in order.
StateSizes stateSizes(const JsonView& config, const std::array<const char*, 4>& keys)
{
    const StateSizes sizes{
        config[keys[0]].integer(1, limits::heads), config[keys[1]].integer(1, limits::heads),
        config[keys[2]].integer(1, limits::headSize), config[keys[3]].integer(1, limits::headSize)};
    if (sizes.heads % sizes.keyHeads != 0)
        config[keys[1]].reject(std::string("must divide ") + keys[0]);
    return sizes;
}

/// Qwen3-Next has all projections in two tensors, by key head.
Recurrence deltaRule(const JsonView& config, int hidden, bool fused)
{
    const StateSizes sizes = stateSizes(config, {"linear_num_value_heads", "linear_num_key_heads",
                                                 "linear_key_head_dim", "linear_value_head_dim"});
    const auto projection = [&](const char* name, int outputs) {
        return Projection(std::string("linear_attn.in_proj_") + name, hidden, outputs, false);
    };
    const int channels = 2 * sizes.keys() + sizes.values();
    const int groups = fused ? sizes.keyHeads : 1;
    const int keys = sizes.keys() / groups;
    const int values = sizes.values() / groups;
    const int heads = sizes.heads / groups;
    const Projection all =
        fused ? projection("qkvz", channels + sizes.values()) : projection("qkv", channels);
    const Projection gates = projection("ba", 2 * sizes.heads);
    return {.heads = sizes.heads,
            .keyHeads = sizes.keyHeads,
            .query = all.part(0, keys, groups),
            .key = all.part(keys, keys, groups),
            .value = all.part(2 * keys, values, groups),
            .gate = fused ? all.part(2 * keys + values, values, groups) : projection("z", values),
            .step = fused ? gates.part(heads, heads, groups) : projection("a", heads),
            .output = {"linear_attn.out_proj", sizes.values(), hidden, false},
            .strength = fused ? gates.part(0, heads, groups) : projection("b", heads),
            .taps = {"linear_attn.conv1d", channels, config["linear_conv_kernel_dim"].integer(1, mostTaps)},
            .activation = activationOf(config["hidden_act"]),
            .decayRates = "linear_attn.A_log",
            .stepBias = "linear_attn.dt_bias",
            .norm = "linear_attn.norm.weight"};
}

void stackDeltaLayers(const JsonView& config, Architecture& model, bool fused)
{
    if (!config["attn_output_gate"].flagOr(true))
        refuseSetting(config["attn_output_gate"]);
    Layer layer = withQueryKeyNorms(llamaLayer(config, model));
    Attention& attention = *layer.attention;
    const Projection& query = attention.query;
    const Projection both(query.name, query.inputs, 2 * query.outputs, query.bias);
    attention.query = both.part(0, attention.headSize, attention.heads);
    attention.gate = both.part(attention.headSize, attention.headSize, attention.heads);
    stackLayers(model, llamaLayers, layer);
    model.norm.plusOne = true;

    const std::vector<bool> recurrent =
        markedLayers(config["layer_types"], model.facts, {"linear_attention"}, [&](int index) {
            return (index + 1) % config["full_attention_interval"].integer(1) != 0;
        });
    for (int index = 0; index < model.facts.layers; ++index) {
        if (recurrent[index]) {
            model.layers[index].attention.reset();
            model.layers[index].recurrence = deltaRule(config, model.facts.hiddenSize, fused);
        }
    }
}

void qwen35(const JsonView& config, Architecture& model)
{
    stackDeltaLayers(config, model, false);
}

void qwen35Moe(const JsonView& config, Architecture& model)
{
    stackDeltaLayers(config, model, false);
    addQwenExperts(config, model, true, true);
}

void qwen3Next(const JsonView& config, Architecture& model)
{
    stackDeltaLayers(config, model, true);
    if (config["num_experts"].isOn())
        addQwenExperts(config, model, config["norm_topk_prob"].flagOr(true), true);
}

int lfm2MlpSize(const JsonView& config)
{
    const JsonView stated = config["block_ff_dim"] ? config["block_ff_dim"] : config["intermediate_size"];
    const int size = stated.integer(2, limits::mlpSize);
    if (!config["block_auto_adjust_ff_dim"].flagOr(true))
        return size;
    const int twoThirds = 2 * size / 3;
    const double scaled = std::floor(twoThirds * positiveNumber(config["block_ffn_dim_multiplier"]));
    if (scaled < 1 || scaled > limits::mlpSize)
        config["block_ffn_dim_multiplier"].reject("gives the MLP a size past the limits");
    const int multiple = config["block_multiple_of"].integer(1, limits::mlpSize);
    return (static_cast<int>(scaled) + multiple - 1) / multiple * multiple;
}

void lfm2(const JsonView& config, Architecture& model)
{
    const int hidden = model.facts.hiddenSize;
    Layer layer = unrotatedLayer(config, model, "norm_eps");
    model.rotaries = {readRotary(config, model.facts.headSize)};
    layer.attention->output.name = "self_attn.out_proj";
    layer.attention->queryNorm = "self_attn.q_layernorm";
    layer.attention->keyNorm = "self_attn.k_layernorm";
    layer.mlp = gatedMlp("feed_forward.", hidden, lfm2MlpSize(config));
    layer.mixerNorm = "operator_norm";
    layer.mlpNorm = "ffn_norm";
    stackLayers(model, llamaLayers, layer);
    model.head.norm = "embedding_norm";
    model.head.tied = config["tie_embedding"].flagOr(model.head.tied);

    const bool bias = config["conv_bias"].flagOr(false);
    const Projection all("conv.in_proj", hidden, 3 * hidden, bias);
    const Convolution mixer{all.part(0, hidden),
                            all.part(hidden, hidden),
                            all.part(2 * hidden, hidden),
                            {"conv.out_proj", hidden, hidden, bias},
                            {"conv.conv", hidden, config["conv_L_cache"].integer(1, mostTaps), bias}};
    const std::vector<bool> attends = listedLayers(config["full_attn_idxs"], model.facts);
    const std::vector<bool> convolves =
        markedLayers(config["layer_types"], model.facts, {"conv", "linear_attention"},
                     [&](int index) { return config["full_attn_idxs"] && !attends[index]; });
    for (int index = 0; index < model.facts.layers; ++index) {
        if (convolves[index]) {
            model.layers[index].attention.reset();
            model.layers[index].convolution = mixer;
        }
    }
}

Recurrence mamba2(const JsonView& config, int hidden)
{
    const auto renamed = [&](const char* old, const char* key) { return config[old] ? old : key; };
    const StateSizes sizes = stateSizes(config, {"mamba_num_heads", renamed("mamba_n_groups", "n_groups"),
                                                 "ssm_state_size", "mamba_head_dim"});
    const bool bias = config["use_bias"].flagOr(false);
    const int channels = sizes.values() + 2 * sizes.keys();
    const Projection all("mixer.in_proj", hidden, sizes.values() + channels + sizes.heads, bias);
    return {.heads = sizes.heads,
            .keyHeads = sizes.keyHeads,
            .query = all.part(2 * sizes.values() + sizes.keys(), sizes.keys()),
            .key = all.part(2 * sizes.values(), sizes.keys()),
            .value = all.part(sizes.values(), sizes.values()),
            .gate = all.part(0, sizes.values()),
            .step = all.part(sizes.values() + channels, sizes.heads),
            .output = {"mixer.out_proj", sizes.values(), hidden, bias},
            .taps = {"mixer.conv1d", channels,
                     config[renamed("mamba_d_conv", "conv_kernel")].integer(1, mostTaps),
                     config[renamed("mamba_conv_bias", "use_conv_bias")].flagOr(true)},
            .activation = activationOf(config["mamba_hidden_act"]),
            .decayRates = "mixer.A_log",
            .stepBias = "mixer.dt_bias",
            .skip = "mixer.D",
            .norm = "mixer.norm.weight",
            .leastStep = config[renamed("mamba_dt_min", "time_step_min")].finite()};
}

/// A letter for each layer: M for Mamba, * for attention, - for an MLP and E for experts.
std::string nemotronPattern(const JsonView& config)
{
    const JsonView list = config["layers_block_type"] ? config["layers_block_type"] : config["layer_types"];
    const JsonView stated = list ? list : config["hybrid_override_pattern"];
    static const std::map<std::string, char> letters{
        {"linear_attention", 'M'}, {"mamba", 'M'}, {"full_attention", '*'},
        {"attention", '*'},        {"mlp", '-'},   {"moe", 'E'}};
    std::string pattern = list ? "" : stated.text();
    for (const JsonView& item : list ? list.items() : std::vector<JsonView>())
        pattern += letters.contains(item.text()) ? letters.at(item.text()) : '?';
    if (pattern.size() > limits::layers || pattern.find_first_not_of("M*-E") != std::string::npos)
        refuseSetting(stated);
    return pattern;
}

Layer nemotronExperts(const JsonView& config, int hidden)
{
    const bool bias = config["mlp_bias"].flagOr(false);
    Layer layer{.attention = std::nullopt,
                .experts = readGroupedExperts(config, "mixer.", hidden),
                .mlpNorm = "norm"};
    Experts& experts = *layer.experts;
    int width = hidden;
    if (config["moe_latent_size"]) {
        width = config["moe_latent_size"].integer(1, limits::hiddenSize);
        experts.narrow = Projection("mixer.fc1_latent_proj", hidden, width, bias);
        experts.widen = Projection("mixer.fc2_latent_proj", width, hidden, bias);
    }
    experts.each =
        plainMlp(experts.each.up.name, experts.each.down.name, width, experts.each.up.outputs, false);
    layer.mlp = plainMlp("mixer.shared_experts.up_proj", "mixer.shared_experts.down_proj", hidden,
                         config["moe_shared_expert_intermediate_size"].integer(1, limits::mlpSize), bias);
    return layer;
}

/// Each layer is one mixer or one feed-forward part, and none has positions.
void nemotronH(const JsonView& config, Architecture& model)
{
    if (config["sliding_window"])
        refuseSetting(config["sliding_window"]);
    ModelFacts& facts = model.facts;
    const std::string pattern = nemotronPattern(config);
    facts.layers = static_cast<int>(pattern.size());
    facts.position = PositionScheme::None;
    unrotatedLayer(config, model, "layer_norm_epsilon");
    Layer attending{.mixerNorm = "norm"};
    separateAttention(attending, facts, "mixer.", {"q_proj", "k_proj", "v_proj", "o_proj"}, false);
    stackLayers(model, llamaLayers, attending);
    for (int index = 0; index < facts.layers; ++index) {
        Layer& layer = model.layers[index];
        if (pattern[index] == 'M')
            layer = {.attention = std::nullopt,
                     .recurrence = mamba2(config, facts.hiddenSize),
                     .mixerNorm = "norm"};
        else if (pattern[index] == 'E')
            layer = nemotronExperts(config, facts.hiddenSize);
        else if (pattern[index] == '-')
            layer = {.attention = std::nullopt,
                     .mlp = plainMlp("mixer.up_proj", "mixer.down_proj", facts.hiddenSize,
                                     mlpSize(config, facts), config["mlp_bias"].flagOr(false)),
                     .mlpNorm = "norm"};
    }
    model.activation = activationOf(config["mlp_hidden_act"]);
    model.embedding.tokens = "embeddings";
    model.head.norm = "norm_f";
}

constexpr std::string_view deltaDefaults =
    R"(vocab_size=248320 hidden_size=2048 num_attention_heads=16 num_key_value_heads=2 head_dim=256
       max_position_embeddings=32768 partial_rotary_factor=0.25 full_attention_interval=4 linear_conv_kernel_dim=4
       linear_key_head_dim=128 linear_value_head_dim=128 linear_num_key_heads=16 linear_num_value_heads=32
       moe_intermediate_size=512 shared_expert_intermediate_size=512 decoder_sparse_step=1)";

constexpr auto hybridTable = std::to_array<Family>({
    {"qwen3_5_text", qwen35, "hidden_size=4096 intermediate_size=12288 num_key_value_heads=4", "", "",
     deltaDefaults},
    {"qwen3_5_moe_text", qwen35Moe, "num_hidden_layers=40 num_experts=256 num_experts_per_tok=8", "", "",
     deltaDefaults},
    {"qwen3_next", qwen3Next,
     "vocab_size=151936 intermediate_size=5632 num_hidden_layers=48 num_experts=512 num_experts_per_tok=10",
     "", "", deltaDefaults},
    {"lfm2", lfm2,
     R"(vocab_size=65536 hidden_size=2560 intermediate_size=12288 num_key_value_heads=8 max_position_embeddings=128000
        norm_eps=1e-5 rope_theta=1e6 conv_L_cache=3 block_multiple_of=256 block_ffn_dim_multiplier=1
        tie_word_embeddings=true)"},
    {"nemotron_h", nemotronH,
     R"(vocab_size=131072 intermediate_size=21504 num_key_value_heads=8 head_dim=128 max_position_embeddings=4096
        layer_norm_epsilon=1e-5 mlp_hidden_act="relu2" hybrid_override_pattern="ME*-" ssm_state_size=128
        mamba_num_heads=128 mamba_head_dim=64 mamba_hidden_act="silu" n_groups=8 conv_kernel=4 time_step_min=0.001
        num_experts=8 num_experts_per_tok=2 moe_intermediate_size=7688 moe_shared_expert_intermediate_size=7688
        routed_scaling_factor=1 n_group=1 topk_group=1 norm_topk_prob=true)",
     "n_routed_experts=num_experts num_local_experts=num_experts"},
});

} // namespace

std::span<const Family> hybridFamilies()
{
    return hybridTable;
}

} // namespace ga
