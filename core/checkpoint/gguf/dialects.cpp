// The facts on Ollama's files are from its convert/ and llama/compat/.
#include "core/checkpoint/gguf/dialects.h"

#include "core/base/format.h"
#include "core/base/limits.h"

#include <algorithm>

namespace ga {
namespace {

using Renamings = std::initializer_list<std::pair<const char*, const char*>>;

class Dialect {
public:
    explicit Dialect(Gguf& gguf)
        : m_gguf(gguf), m_keys(gguf.metadata.as_object()),
          m_architecture(gguf["general.architecture"].textOr(""))
    {
    }

    void mend()
    {
        renameArchitecture();
        dropBlanks();
        mendRotation();
        mendTokenizer();
        const double layers = std::min<double>(key("block_count").finiteOr(0), limits::layers);
        for (m_layer = 0; m_layer < layers; ++m_layer) {
            renameTensors();
            splitTensors();
        }
    }

private:
    bool is(std::initializer_list<std::string_view> names) const
    {
        return std::ranges::count(names, m_architecture) > 0;
    }
    std::string nameOf(std::string_view key) const { return formatted("{}.{}", m_architecture, key); }
    JsonView key(std::string_view name) const { return m_gguf[nameOf(name)]; }
    bool hasTensorLike(std::string_view start) const
    {
        const auto next = m_gguf.tensors.lower_bound(std::string(start));
        return next != m_gguf.tensors.end() && next->first.starts_with(start);
    }

    void renameKeys(Renamings renamings)
    {
        for (const auto& [from, to] : renamings) {
            if (key(from) && !key(to))
                m_keys.insert_or_assign(nameOf(to), json::value(key(from).raw()));
            m_keys.erase(nameOf(from));
        }
    }

    void renameArchitecture()
    {
        std::string common = m_architecture;
        for (const auto& [own, other] : Renamings{{"gptoss", "gpt-oss"},
                                                  {"olmo3", "olmo2"},
                                                  {"qwen25vl", "qwen2vl"},
                                                  {"glm4moelite", "deepseek2"}})
            common = common == own ? other : common;
        if (is({"nemotron_h_omni"}))
            common = key("expert_count").isOn() ? "nemotron_h_moe" : "nemotron_h";
        if (is({"qwen35moe"}) && hasTensorLike("blk.0.ssm_ba."))
            common = "qwen3next";
        if (is({"glm4moelite"})) { // its heads' lengths are under the plain keys, and the latent's under
                                   // these
            m_keys.erase(nameOf("attention.key_length_mla"));
            m_keys.erase(nameOf("attention.value_length_mla"));
        }
        if (common == m_architecture)
            return;
        json::object renamed;
        for (auto& member : m_keys) {
            const std::string name = member.key();
            renamed[name.starts_with(nameOf("")) ? common + name.substr(m_architecture.size()) : name] =
                std::move(member.value());
        }
        m_keys = std::move(renamed);
        m_keys["general.architecture"] = m_architecture = common;
    }

    /// Ollama writes 0, or no text, for what a config does not state.
    void dropBlanks()
    {
        for (const char* name : {"rope.scaling.type", "rope.scaling.original_context_length",
                                 "rope.scaling.beta_fast", "rope.scaling.beta_slow", "expert_gating_func"}) {
            if (const JsonView value = key(name); value && (value.raw() == "" || !value.isOn()))
                m_keys.erase(nameOf(name));
        }
    }

    void mendRotation()
    {
        if (is({"gemma3"}))
            mendGemma3();
        renameKeys({{"rope.scaling.beta_fast", "rope.scaling.yarn_beta_fast"},
                    {"rope.scaling.beta_slow", "rope.scaling.yarn_beta_slow"},
                    {"rope.scaling.mscale_all_dim", "rope.scaling.yarn_log_multiplier"},
                    {"rope.scaling_beta", "attention.temperature_scale"},
                    {"rope.mrope_section", "rope.dimension_sections"},
                    {"norm_top_k_prob", "expert_weights_norm"}});
        if (is({"gpt-oss", "deepseek2", "olmo2"}) && key("rope.scaling.factor").finiteOr(0) > 1)
            m_keys.emplace(nameOf("rope.scaling.type"), "yarn");
        // Ollama counts the rotated dimensions from the width, though a head of any size turns whole.
        if (is({"llama", "llama4"}) && key("attention.head_dim"))
            m_keys.erase(nameOf("rope.dimension_count"));
        renameKeys({{"attention.head_dim", "attention.key_length"}});
    }

    /// Ollama leaves out the scaling of the 4B model and larger ones.
    void mendGemma3()
    {
        const bool ollamas =
            key("rope.global.freq_base") || key("rope.local.freq_base") || key("mm.tokens_per_image") ||
            !key("attention.layer_norm_rms_epsilon") || m_gguf["tokenizer.ggml.add_padding_token"] ||
            m_gguf["tokenizer.ggml.add_unknown_token"] || hasTensorLike("v.") || hasTensorLike("mm.");
        renameKeys(
            {{"rope.global.freq_base", "rope.freq_base"}, {"rope.local.freq_base", "rope.freq_base_swa"}});
        if (ollamas && !key("rope.scaling.type") && !key("rope.scaling.factor") &&
            key("context_length").finiteOr(0) >= 131'072)
            m_keys[nameOf("rope.scaling.factor")] = 8;
    }

    void mendTokenizer()
    {
        if (is({"gemma4"}) && m_gguf["tokenizer.ggml.model"].textOr("") == "llama" &&
            m_gguf["tokenizer.ggml.merges"])
            m_keys["tokenizer.ggml.model"] = "gemma4";
    }

    StoredTensor* tensor(std::string_view name)
    {
        const auto found = m_gguf.tensors.find(formatted("blk.{}.{}", m_layer, name));
        return found == m_gguf.tensors.end() ? nullptr : &found->second;
    }

    void rename(Renamings renamings)
    {
        for (const auto& [from, to] : renamings) {
            if (!tensor(from) || tensor(to))
                continue;
            auto node = m_gguf.tensors.extract(formatted("blk.{}.{}", m_layer, from));
            node.key() = formatted("blk.{}.{}", m_layer, to);
            m_gguf.tensors.insert(std::move(node));
        }
    }

    void renameTensors()
    {
        rename({{"ssm_dt", "ssm_dt.bias"},
                {"ffn_latent_in.weight", "ffn_latent_down.weight"},
                {"ffn_latent_out.weight", "ffn_latent_up.weight"},
                {"ffn_gate_inp.per_expert_scale", "ffn_down_exps.scale"}});
        if (is({"gpt-oss"}))
            rename({{"attn_out.weight", "attn_output.weight"},
                    {"attn_out.bias", "attn_output.bias"},
                    {"attn_sinks", "attn_sinks.weight"},
                    {"ffn_norm.weight", "post_attention_norm.weight"}});
        // Ollama gives two of Mixtral's stacks each other's names.
        const StoredTensor* gate = tensor("ffn_gate_exps.weight");
        StoredTensor* up = tensor("ffn_up_exps.weight");
        if (StoredTensor* down = tensor("ffn_down_exps.weight");
            is({"llama"}) && gate && up && down && down->shape == gate->shape && up->shape != gate->shape)
            std::swap(*up, *down);
    }

    /// Cuts a module's weight and bias into parts with these numbers of rows.
    void split(std::string_view module, std::initializer_list<std::pair<const char*, std::int64_t>> parts)
    {
        for (const char* ending : {"weight", "bias"}) {
            const StoredTensor* whole = tensor(formatted("{}.{}", module, ending));
            std::int64_t total = 0;
            for (const auto& [name, rows] : parts) {
                total += rows;
                whole = rows > 0 && !tensor(formatted("{}.{}", name, ending)) ? whole : nullptr;
            }
            if (!whole || whole->shape.empty() || whole->shape[0] != total)
                continue;
            StoredTensor part = *whole;
            for (const auto& [name, rows] : parts) {
                part.shape[0] = rows;
                m_gguf.tensors[formatted("blk.{}.{}.{}", m_layer, name, ending)] = part;
                part.offset += part.elements() * part.elementBytes;
            }
            m_gguf.tensors.erase(formatted("blk.{}.{}.{}", m_layer, module, ending));
        }
    }

    void splitTensors()
    {
        const auto size = [&](const char* name, int axis) {
            const StoredTensor* matrix = tensor(name);
            return matrix && matrix->shape.size() == 2 ? matrix->shape[axis] : 0;
        };
        const std::int64_t gates = size("ssm_out.weight", 1);
        split("attn_qkv_gate", {{"attn_qkv", size("attn_qkv_gate.weight", 0) - gates}, {"attn_gate", gates}});
        const std::int64_t heads = size("ssm_beta_alpha.weight", 0) / 2;
        split("ssm_beta_alpha", {{"ssm_beta", heads}, {"ssm_alpha", heads}});

        // These have one matrix in transformers too. A delta rule's queries come with their gates.
        if (is({"gpt2", "gptneox", "bloom", "falcon", "phi3", "modern-bert"}))
            return;
        const std::int64_t queries =
            size("attn_output.weight", 1) * (is({"qwen35", "qwen35moe", "qwen3next"}) ? 2 : 1);
        const std::int64_t keys = (size("attn_qkv.weight", 0) - queries) / 2;
        split("attn_qkv", {{"attn_q", queries}, {"attn_k", keys}, {"attn_v", keys}});
    }

    Gguf& m_gguf;
    json::object& m_keys;
    std::string m_architecture;
    int m_layer = 0;
};

} // namespace

void toCommonLayout(Gguf& gguf)
{
    Dialect(gguf).mend();
}

} // namespace ga
