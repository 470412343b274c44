#include "core/base/format.h"
#include "core/base/limits.h"
#include "core/checkpoint/gguf/config_writer.h"

#include <algorithm>
#include <cmath>

namespace ga {

void ConfigWriter::addSlidingLayers(int period, bool globalFirst)
{
    if (const JsonView window = key("attention.sliding_window"); window.isOn())
        m_config["sliding_window"] = window.raw();
    const JsonView pattern = key("attention.sliding_window_pattern");
    json::array types;
    const auto add = [&](bool slides) {
        types.emplace_back(slides ? "sliding_attention" : "full_attention");
    };
    if (pattern && pattern.raw().is_array()) {
        for (const JsonView& item : pattern.items())
            add(item.isOn());
    } else {
        if (pattern)
            period = pattern.integer(1);
        else if (period > 1)
            m_assumedPast.emplace_back(std::min(key("attention.sliding_window").finiteOr(4096), 1e9) /
                                           (globalFirst ? 2 : 1),
                                       formatted("one global layer in {}", period));
        for (int layer = 0; layer < m_layers; ++layer)
            add((layer + (globalFirst ? 0 : 1)) % period != 0);
    }
    m_config["layer_types"] = std::move(types);
}

void ConfigWriter::addHybridLayers(const char* other)
{
    json::array types;
    for (int layer = 0; layer < m_layers; ++layer)
        types.emplace_back(has(layer, "attn_q") ? "full_attention" : other);
    m_config["layer_types"] = std::move(types);
}

void ConfigWriter::addLaterGemma()
{
    const bool largest = m_layers == (is("gemma2") ? 46 : 62);
    m_config["query_pre_attn_scalar"] = largest ? m_width / m_heads : m_headSize;
    m_assumed.push_back(formatted("scores scaled by 1/√{}, as in the published model",
                                  largest ? m_width / m_heads : m_headSize));
    for (const char* cap : {"attn_logit_softcapping", "final_logit_softcapping"}) {
        if (key(cap))
            m_config[cap] = key(cap).isOn() ? key(cap).raw() : nullptr;
    }

    const bool stated = key("attention.sliding_window").isOn();
    const int period = is("gemma2") ? 2 : stated ? 6 : 1;
    if (!stated && period > 1)
        m_assumedPast.emplace_back(4096, "a window of 4096");
    addSlidingLayers(period);
    if (!is("gemma3"))
        return;

    copy("rope.freq_base_swa", "rope_local_base_freq", m_config);
    if (!m_config.contains("rope_local_base_freq") && period > 1)
        m_assumed.emplace_back("θ = 10000 in the layers with a window");
}

void ConfigWriter::addGemma4()
{
    addSlidingLayers(6);
    copy({{"attention.shared_kv_layers", "num_kv_shared_layers"},
          {"expert_used_count", "top_k_experts"},
          {"attention.key_length_swa", "head_dim"}});
    if (key("final_logit_softcapping").isOn())
        copy({{"final_logit_softcapping", "final_logit_softcapping"}});
    m_config["hidden_size_per_layer_input"] = key("embedding_length_per_layer_input").finiteOr(0);
    if (has("per_layer_token_embd.weight"))
        m_config["vocab_size_per_layer_input"] = rowsOf("per_layer_token_embd.weight");
    m_config["enable_moe_block"] = m_config.contains("num_experts");
    m_config["use_double_wide_mlp"] =
        rowsOf(formatted("blk.{}.ffn_up.weight", m_layers - 1)) > rowsOf("blk.0.ffn_up.weight");

    const json::array types = m_config["layer_types"].as_array();
    const JsonView keyHeads = key("attention.head_count_kv");
    const bool listed = keyHeads.raw().is_array();
    if (listed && keyHeads.array().size() < types.size())
        keyHeads.reject("must have an entry for every layer");
    json::object own;
    for (int layer = 0; layer < std::min<int>(m_layers, static_cast<int>(types.size())); ++layer) {
        json::object sizes{{"num_key_value_heads", listed ? keyHeads.array()[layer] : keyHeads.raw()}};
        if (types[layer] == "full_attention") {
            sizes["head_dim"] = m_headSize;
            m_config.emplace("attention_k_eq_v", !has(layer, "attn_v"));
        }
        own[std::to_string(layer)] = std::move(sizes);
    }
    m_config["per_layer_config"] = std::move(own);

    // A pair that stands still has its frequency divided by 1e30.
    const json::array divisors = factors("rope_freqs.weight");
    const auto turning = static_cast<double>(std::ranges::count(divisors, 1.0));
    const double windowSize = key("attention.key_length_swa").finiteOr(m_headSize);
    for (const auto& [name, size] : {std::pair("attention.value_length_swa", windowSize),
                                     {"rope.dimension_count_swa", windowSize},
                                     {"rope.dimension_count", m_headSize}}) {
        if (key(name).finiteOr(size) != size)
            key(name).reject("differs from the keys' length, which is not implemented");
    }
    m_config["rope_parameters"] = {
        {"sliding_attention", {{"rope_theta", key("rope.freq_base_swa").finiteOr(1e4)}}},
        {"full_attention",
         {{"rope_type", "proportional"},
          {"rope_theta", key("rope.freq_base").finiteOr(1e6)},
          {"partial_rotary_factor", std::min(1.0, (2 * turning + 0.5) / m_headSize)}}}};
}

void ConfigWriter::addGroupedExperts()
{
    constexpr int sigmoid = 2;
    // DeepSeek-V2's router has no bias.
    const bool softmaxByDefault = is("deepseek2") && !has(formatted("blk.{}.exp_probs_b.bias", m_layers - 1));
    if (const JsonView gating = key("expert_gating_func");
        gating.finiteOr(softmaxByDefault ? 1 : sigmoid) != sigmoid)
        gating.reject("must be 2, a sigmoid. The softmax of DeepSeek-V2's router is not implemented");
    m_config["routed_scaling_factor"] = key("expert_weights_scale").finiteOr(1);
    const bool stated = key("expert_group_count").isOn();
    const bool published = !stated && is("deepseek2") && key("expert_count").finiteOr(0) == 256;
    m_config["n_group"] = stated ? key("expert_group_count").integer() : published ? 8 : 1;
    m_config["topk_group"] = key("expert_group_used_count").finiteOr(published ? 4 : 1);
    if (published)
        m_assumed.emplace_back("experts are chosen from 4 of 8 groups, as in DeepSeek-V3");
    copy({{"expert_shared_count", "n_shared_experts"}});
}

void ConfigWriter::addDeepseek()
{
    if (m_config.contains("num_experts"))
        addGroupedExperts();
    // Newer files give the lengths of the latent under the usual keys.
    const auto length = [&](const std::string& name) {
        return size(key(name + "_mla").isOn() ? name + "_mla" : name, limits::headSize);
    };
    const int rotated = size("rope.dimension_count", limits::headSize);
    m_config["qk_rope_head_dim"] = rotated;
    m_config["qk_nope_head_dim"] = length("attention.key_length") - rotated;
    m_config["v_head_dim"] = length("attention.value_length");
    m_config["q_lora_rank"] = nullptr;
    m_config["first_k_dense_replace"] = 0;
    m_config.erase("partial_rotary_factor");
    copy({{"attention.q_lora_rank", "q_lora_rank"},
          {"attention.kv_lora_rank", "kv_lora_rank"},
          {"leading_dense_block_count", "first_k_dense_replace"}});
    if (const double weight = 10 * key("rope.scaling.yarn_log_multiplier").finiteOr(0); weight != 0) {
        json::object& scaling = m_config["rope_scaling"].as_object();
        scaling["mscale"] = weight;
        scaling["mscale_all_dim"] = weight;
    }
}

void ConfigWriter::addLlama4()
{
    copyInputs("ffn_down", "intermediate_size_mlp");
    m_config["use_qk_norm"] = key("use_qk_norm").flagOr(key("expert_count").finiteOr(0) != 128);
    if (!key("use_qk_norm"))
        m_assumed.emplace_back(
            "queries and keys are normed unless there are 128 experts, as in the published models");
    if (const JsonView window = key("attention.sliding_window"); window && !window.isOn()) {
        m_config["attention_chunk_size"] = nullptr;
        if (!key("attention.rope_pattern")) {
            m_config["no_rope_layer_interval"] = m_layers + 1;
            return;
        }
    } else if (key("attention.chunk_size").isOn()) {
        copy({{"attention.chunk_size", "attention_chunk_size"}});
    } else {
        m_assumedPast.emplace_back(8192, "a chunk of 8192");
    }
    addRotatingLayers();
}

void ConfigWriter::addRotatingLayers()
{
    if (const JsonView rotates = key("attention.rope_pattern")) {
        json::array layers;
        for (const JsonView& layer : rotates.items())
            layers.emplace_back(layer.isOn() ? 1 : 0);
        m_config["no_rope_layers"] = std::move(layers);
    } else {
        m_assumed.emplace_back("no rotation in every 4th layer");
    }
}

void ConfigWriter::addDeltaRule()
{
    addHybridLayers("linear_attention");
    key("attention.recurrent_layers"); // the tensors say the same
    if (const JsonView reordered = key("ssm.v_head_reordered"); !is("qwen3next") && !reordered.flagOr(true))
        reordered.reject("is false, which is not implemented");
    const int heads = size("ssm.time_step_rank", limits::heads);
    m_config["linear_num_value_heads"] = heads;
    m_config["linear_value_head_dim"] = size("ssm.inner_size", limits::mlpSize) / heads;
    m_config["linear_num_key_heads"] = size("ssm.group_count", heads);
    m_config["linear_key_head_dim"] = size("ssm.state_size", limits::headSize);
    copy({{"ssm.conv_kernel", "linear_conv_kernel_dim"}});
}

void ConfigWriter::addNemotron()
{
    std::string pattern;
    for (int layer = 0; layer < m_layers; ++layer) {
        pattern += has(layer, "ssm_in")         ? 'M'
                   : has(layer, "attn_q")       ? '*'
                   : has(layer, "ffn_gate_inp") ? 'E'
                                                : '-';
        if (pattern.back() == 'M')
            m_config["use_conv_bias"] = has(formatted("blk.{}.ssm_conv1d.bias", layer));
    }
    m_config["hybrid_override_pattern"] = pattern;
    const int heads = size("ssm.time_step_rank", limits::heads);
    m_config["mamba_num_heads"] = heads;
    m_config["mamba_head_dim"] = size("ssm.inner_size", limits::mlpSize) / heads;
    copy({{"ssm.conv_kernel", "conv_kernel"},
          {"ssm.state_size", "ssm_state_size"},
          {"ssm.group_count", "n_groups"},
          {"moe_latent_size", "moe_latent_size"},
          {"attention.layer_norm_rms_epsilon", "layer_norm_epsilon"}});
    copyInputs("ffn_down_shexp", "moe_shared_expert_intermediate_size");
    copyInputs("ffn_latent_up", "moe_latent_size");
    m_config["mlp_bias"] = has(formatted("blk.{}.ffn_up.bias", pattern.find('-')));
    addGroupedExperts();
    // The converter writes these, though nothing is rotated.
    for (const char* name : {"rope.dimension_count", "rope.freq_base", "rope.scaling.finetuned"})
        key(name);
}

void ConfigWriter::addEncoder()
{
    if (is("bert")) {
        m_config["max_position_embeddings"] = rowsOf("position_embd.weight");
        m_config["type_vocab_size"] =
            has("token_types.weight") ? m_gguf.tensors.at("token_types.weight").elements() / m_width : 1;
    }
    if (is("modern-bert")) {
        addSlidingLayers(3, true);
        copy({{"attention.sliding_window", "local_attention"},
              {"rope.freq_base", "global_rope_theta"},
              {"rope.freq_base_swa", "local_rope_theta"},
              {"attention.layer_norm_epsilon", "norm_eps"}});
    }
    if (isAny({"t5", "t5encoder"})) {
        m_config["d_kv"] = m_headSize;
        m_config["is_encoder_decoder"] = is("t5");
        m_config["intermediate_size"] = rowsOf("enc.blk.0.ffn_up.weight");
        m_config["feed_forward_proj"] = has("enc.blk.0.ffn_gate.weight") ? "gated-gelu" : "relu";
        copy({{"attention.relative_buckets_count", "relative_attention_num_buckets"},
              {"attention.layer_norm_rms_epsilon", "layer_norm_epsilon"}});
    }
}

void ConfigWriter::addWindow()
{
    if (is("gpt-oss") || is("cohere2"))
        addSlidingLayers(is("cohere2") ? 4 : 2);
    if (is("olmo2") && key("attention.sliding_window").isOn()) {
        addSlidingLayers(4);
        m_config["model_type"] = "olmo3";
        m_config["rope_local_base_freq"] =
            key("rope.freq_base_swa").finiteOr(key("rope.freq_base").finiteOr(1e4));
    }
    if (isAny({"llama", "mistral3", "phi3", "starcoder2"})) {
        const JsonView window = key("attention.sliding_window");
        m_config["sliding_window"] = window.isOn() ? window.raw() : nullptr;
        if (is("llama") && window.isOn()) {
            m_config["model_type"] = m_config.contains("num_experts") ? "mixtral" : "mistral";
        } else if (is("starcoder2") && !window) {
            m_config["sliding_window"] = 4096;
            m_assumedPast.emplace_back(4096, "a window of 4096");
        } else if (is("phi3") && !window) {
            m_assumedPast.emplace_back(2047, "no sliding window");
        } else if (is("llama") && m_width == 4096 && m_config["num_key_value_heads"] == 8) {
            // The converter drops the windows of these two, which are known by their shapes.
            const double theta = key("rope.freq_base").finiteOr(1e4);
            if (theta == 1e4 && key("context_length").finiteOr(0) == 32'768)
                m_assumedPast.emplace_back(4096, "no sliding window, though Mistral 7B v0.1 has one,");
            if (theta == 1e8)
                m_assumedPast.emplace_back(32'768, "no sliding window, though Ministral 8B has one,");
        }
    }
}

void ConfigWriter::addOwnSettings()
{
    addWindow();
    addEncoder();
    if (isAny({"gemma2", "gemma3"}))
        addLaterGemma();
    if (is("gemma4"))
        addGemma4();
    if (is("deepseek2"))
        addDeepseek();
    if (is("llama4"))
        addLlama4();
    if (isAny({"qwen35", "qwen35moe", "qwen3next"}))
        addDeltaRule();
    if (m_family.type == "nemotron_h")
        addNemotron();
    if (is("lfm2")) {
        addHybridLayers("conv");
        m_config["block_auto_adjust_ff_dim"] = false;
        copy({{"shortconv.l_cache", "conv_L_cache"}, {"attention.layer_norm_rms_epsilon", "norm_eps"}});
    }
    if (is("mistral3")) {
        json::object& scaling = m_config["rope_scaling"].as_object();
        copy("attention.temperature_scale", "llama_4_scaling_beta", scaling);
        copy("rope.scaling.yarn_log_multiplier", "mscale_all_dim", scaling);
        scaling["mscale"] = key("rope.scaling.mscale").finiteOr(1);
    }
    if (is("gpt-oss") && m_config["rope_scaling"].as_object().emplace("truncate", false).second)
        m_assumed.emplace_back("YaRN's blend does not end at whole pairs, as in the published models");
    if (is("granite")) {
        m_config["attention_multiplier"] = 1 / std::sqrt(m_headSize);
        copy({{"attention.scale", "attention_multiplier"},
              {"embedding_scale", "embedding_multiplier"},
              {"residual_scale", "residual_multiplier"},
              {"logit_scale", "logits_scaling"}});
    }
    if (is("cohere2"))
        copy({{"logit_scale", "logit_scale"}});
    if (is("gpt2"))
        m_config["max_position_embeddings"] = rowsOf("position_embd.weight");
    if ((is("olmo") || is("olmoe")) && key("attention.clamp_kqv").isOn())
        copy("attention.clamp_kqv", "clip_qkv", m_config);
    if (is("starcoder2"))
        m_config["use_bias"] = has("blk.0.attn_q.bias");
    if (is("gptneox"))
        copy("use_parallel_residual", "use_parallel_residual", m_config);
    if (is("falcon")) {
        // With one head of keys, the new decoder's order of rows is the old one's.
        m_config["new_decoder_architecture"] = true;
        m_config["num_kv_heads"] = json::value(m_config["num_key_value_heads"]);
        m_config["num_ln_in_parallel_attn"] = has("blk.0.attn_norm_2.weight") ? 2 : 1;
        m_config["bias"] = has("blk.0.attn_qkv.bias");
    }
    if (is("smollm3"))
        addRotatingLayers();
}

} // namespace ga
