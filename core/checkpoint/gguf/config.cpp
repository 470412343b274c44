#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/checkpoint/gguf/config_writer.h"

#include <algorithm>
#include <cmath>

namespace ga {

ConfigWriter::ConfigWriter(const Gguf& gguf)
    : m_gguf(gguf), m_family(familyOf(gguf)), m_prefix(std::string(m_family.architecture) + '.')
{
    if (!m_family.assumed.empty())
        m_assumed.emplace_back(m_family.assumed);
}

ConfigFile ConfigWriter::write()
{
    addSizes();
    addExperts();
    if (!isAny({"gpt2", "bloom", "bert", "gemma4", "nemotron_h", "nemotron_h_moe", "t5", "t5encoder"}))
        addRotary();
    addOwnSettings();
    refuseUnused();
    ConfigFile config{m_gguf.name, std::move(m_config), quantisationOf(m_gguf)};
    std::string list;
    for (const std::string& assumption : m_assumed)
        list += (list.empty() ? "" : "; ") + assumption;
    for (const auto& [length, assumption] : m_assumedPast)
        config.notesPast.emplace_back(
            length, formatted("GGUF does not store every setting, and {} was assumed.", assumption));
    if (!list.empty())
        config.notes.push_back(formatted("GGUF does not store every setting. These were assumed: {}.", list));
    return config;
}

bool ConfigWriter::isAny(std::initializer_list<std::string_view> architectures) const
{
    return std::ranges::count(architectures, m_family.architecture) > 0;
}

int ConfigWriter::size(const std::string& name, int most)
{
    const JsonView value = key(name);
    if (!value.raw().is_array())
        return value.integer(1, most);
    std::set<int> sizes;
    for (const JsonView& item : value.items())
        sizes.insert(item.integer(0, most));
    sizes.erase(0);
    if (sizes.size() != 1)
        value.reject("differs from layer to layer, which is not implemented");
    return *sizes.begin();
}

void ConfigWriter::copy(const std::string& name, const char* common, json::object& target)
{
    if (const JsonView value = key(name))
        target[common] = value.raw();
}

void ConfigWriter::copy(std::initializer_list<std::pair<const char*, const char*>> keys)
{
    for (const auto& [name, common] : keys)
        copy(name, common, m_config);
}

std::int64_t ConfigWriter::rowsOf(const std::string& tensor) const
{
    if (!has(tensor))
        fail("{}: it has no tensor \"{}\", so it is not a whole model.", m_gguf.name, tensor);
    return m_gguf.tensors.at(tensor).shape[0];
}

bool ConfigWriter::has(int layer, std::string_view module) const
{
    return has(formatted("blk.{}.{}.weight", layer, module));
}

void ConfigWriter::copyInputs(std::string_view module, const char* common)
{
    for (int layer = m_layers - 1; layer >= 0; --layer) {
        if (has(layer, module))
            m_config[common] = m_gguf.tensors.at(formatted("blk.{}.{}.weight", layer, module)).shape.back();
    }
}

json::array ConfigWriter::factors(const std::string& tensor) const
{
    if (rowsOf(tensor) > limits::headSize || m_gguf.tensors.at(tensor).shape.size() != 1)
        fail("{}: the tensor \"{}\" must have one number for each rotated pair.", m_gguf.name, tensor);
    const std::vector<float> values = readFloats(m_gguf.tensors.at(tensor));
    return json::array(values.begin(), values.end());
}

void ConfigWriter::addSizes()
{
    // Layers that predict further tokens come last, and are no part of the forward pass.
    m_layers = size("block_count", limits::layers);
    if (const JsonView further = key("nextn_predict_layers"))
        m_layers -= further.integer(0, m_layers - 1);
    m_width = size("embedding_length", limits::hiddenSize);
    m_heads = size("attention.head_count", limits::heads);
    m_headSize =
        key("attention.key_length") ? size("attention.key_length", limits::headSize) : m_width / m_heads;
    if (key("attention.value_length").finiteOr(m_headSize) != m_headSize && !is("deepseek2"))
        key("attention.value_length").reject("differs from the keys' length, which is not implemented");
    m_config = {{"model_type", m_family.type},
                {"num_hidden_layers", m_layers},
                {"hidden_size", m_width},
                {"num_attention_heads", m_heads},
                {"num_key_value_heads", key("attention.head_count_kv") && !is("gemma4")
                                            ? size("attention.head_count_kv", limits::heads)
                                            : m_heads},
                {"head_dim", m_headSize},
                {"vocab_size", rowsOf("token_embd.weight")},
                {"tie_word_embeddings", !has("output.weight")},
                {"attention_bias", has("blk.0.attn_q.bias") || has("blk.0.attn_qkv.bias")},
                {"mlp_bias", has("blk.0.ffn_up.bias")}};
    // Some converters write four times the width, whatever the MLP's size is.
    copyInputs("ffn_down", "intermediate_size");
    // BLOOM's is its width, for want of a length.
    if (!is("bloom") || key("context_length").finiteOr(0) != m_width)
        copy("context_length", "max_position_embeddings", m_config);
    copy("attention.layer_norm_rms_epsilon", "rms_norm_eps", m_config);
    copy("attention.layer_norm_epsilon", is("starcoder2") ? "norm_epsilon" : "layer_norm_eps", m_config);
    copy("attention.causal", "is_causal", m_config);
    for (const char* token : {"bos", "eos"}) {
        if (const JsonView id = m_gguf[formatted("tokenizer.ggml.{}_token_id", token)];
            id && id.number() < limits::vocabulary)
            m_config[formatted("{}_token_id", token)] = id.raw();
    }
}

void ConfigWriter::addExperts()
{
    if (!key("expert_count").isOn())
        return;
    copy("expert_count", "num_experts", m_config);
    m_config["num_experts_per_tok"] = key("expert_used_count").integer(1);
    m_config["norm_topk_prob"] =
        key("expert_weights_norm").flagOr(!isAny({"olmoe", "qwen2moe", "deepseek2"}));
    copyInputs("ffn_down_exps", isAny({"llama", "olmoe", "gpt-oss", "llama4"}) ? "intermediate_size"
                                                                               : "moe_intermediate_size");
    copyInputs("ffn_down_shexp", "shared_expert_intermediate_size");
    json::array dense;
    json::array routed;
    for (int layer = 0; layer < m_layers; ++layer)
        (has(layer, "ffn_down_exps") ? routed : dense).emplace_back(layer);
    m_config["mlp_only_layers"] = std::move(dense);
    if (is("llama4"))
        m_config["moe_layers"] = std::move(routed);
    if (is("llama"))
        m_config["model_type"] = "mixtral";
}

json::object ConfigWriter::scaling()
{
    json::object scaling;
    copy("rope.scale_linear", "factor", scaling);
    copy("rope.scaling.factor", "factor", scaling);
    copy("rope.scaling.original_context_length", "original_max_position_embeddings", scaling);
    copy("rope.scaling.original_context_length", "original_max_position_embeddings", m_config);
    key("rope.scaling.finetuned");
    const JsonView stated = key("rope.scaling.type");
    std::string type = stated.textOr("linear");
    if (type == "none" || (type == "linear" && (!scaling.contains("factor") || scaling["factor"] == 0.0 ||
                                                scaling["factor"] == 1.0)))
        type = "default";

    if (has("rope_factors_long.weight")) {
        type = "longrope";
        scaling["long_factor"] = factors("rope_factors_long.weight");
        scaling["short_factor"] = factors("rope_factors_short.weight");
        copy("rope.scaling.attn_factor", "attention_factor", scaling);
    } else if (has("rope_freqs.weight")) {
        if (type != "default")
            stated.reject("comes on top of a table of frequencies, which is not implemented");
        type = "llama3";
        scaling["frequency_divisors"] = factors("rope_freqs.weight");
    } else if (type == "yarn") {
        key("rope.scaling.yarn_attn_factor"); // llama.cpp reads it for Grok alone
        copy("rope.scaling.yarn_beta_fast", "beta_fast", scaling);
        copy("rope.scaling.yarn_beta_slow", "beta_slow", scaling);
        copy("rope.scaling.yarn_truncate", "truncate", scaling);
    }
    if (is("olmo2") && type == "yarn") // Ollama keeps the whole amplitude there
        copy("rope.scaling.attn_factor", "attention_factor", scaling);
    else if (type != "longrope" && key("rope.scaling.attn_factor").finiteOr(1) != 1)
        m_used.erase(m_prefix + "rope.scaling.attn_factor");
    scaling["rope_type"] = type;
    return scaling;
}

void ConfigWriter::addRotary()
{
    // The three positions of Qwen's vision models are all the same on text.
    if (m_family.architecture.find("vl") != std::string::npos ||
        m_family.architecture.starts_with("qwen35")) {
        key("rope.dimension_sections");
        key("rope.mrope_interleaved");
    }
    if (const JsonView theta = key("rope.freq_base"); theta && !theta.isOn())
        theta.reject("is 0, as Ollama writes it when it cannot read a config of transformers 5. Give the "
                     "original folder");
    copy("rope.freq_base", "rope_theta", m_config);
    if (m_config.emplace("rope_theta", is("gemma3") ? 1e6 : 1e4).second)
        m_assumed.push_back(formatted("θ = {:.0f}{}", m_config["rope_theta"].get_double(),
                                      isAny({"gptneox", "falcon", "phi2", "gemma", "gemma2", "gemma3"})
                                          ? ""
                                          : ", as llama.cpp and Ollama run this file, though its converter "
                                            "may have lost the original's"));
    // A hair more, so that the count of dimensions is not rounded down again.
    const double dimensions = key("rope.dimension_count").finiteOr(m_headSize);
    m_config["partial_rotary_factor"] =
        dimensions == m_headSize ? 1 : std::nextafter(dimensions / m_headSize, 2.0);
    m_config["rope_scaling"] = scaling();
    if (is("llama") && m_config["rope_scaling"].at("rope_type") == "default" && key("context_length").isOn())
        m_assumedPast.emplace_back(key("context_length").integer(), "no dynamic rotary scaling");
}

void ConfigWriter::refuseUnused()
{
    if (is("bloom") && key("attention.max_alibi_bias").finiteOr(8) != 8)
        m_used.erase(m_prefix + "attention.max_alibi_bias");
    constexpr std::array starts{"attention.",     "rope.",         "attn_",          "embedding_scale",
                                "residual_scale", "expert_gating", "expert_weights", "expert_shared_count"};
    for (const auto& member : m_gguf.metadata.get_object()) {
        const std::string name = member.key();
        const bool matters = std::ranges::any_of(
            starts, [&](const char* start) { return name.starts_with(m_prefix + start); });
        if (matters && !m_used.contains(name) && m_gguf[name].isOn())
            m_gguf[name].reject("would change attention, and is not implemented");
    }
}

ConfigFile configOf(const Gguf& gguf)
{
    return ConfigWriter(gguf).write();
}

} // namespace ga
