#include "core/checkpoint/gguf/families.h"

#include "core/base/error.h"

#include <algorithm>

namespace ga {
namespace {

constexpr std::string_view laterGemma =
    R"(blk.#.post_attention_norm=layers.#.post_attention_layernorm blk.#.ffn_norm=layers.#.pre_feedforward_layernorm
       blk.#.post_ffw_norm=layers.#.post_feedforward_layernorm)";

constexpr std::string_view qwenShared =
    R"(blk.#.ffn_gate_shexp=layers.#.mlp.shared_expert.gate_proj blk.#.ffn_up_shexp=layers.#.mlp.shared_expert.up_proj
       blk.#.ffn_down_shexp=layers.#.mlp.shared_expert.down_proj blk.#.ffn_gate_inp_shexp=layers.#.mlp.shared_expert_gate
       blk.#.ffn_gate_up_exps.weight=layers.#.mlp.experts.gate_up_proj)";
constexpr std::string_view deltaRule =
    R"(blk.#.post_attention_norm=layers.#.post_attention_layernorm blk.#.attn_qkv=layers.#.linear_attn.in_proj_qkv
       blk.#.attn_gate=layers.#.linear_attn.in_proj_z blk.#.ssm_alpha=layers.#.linear_attn.in_proj_a
       blk.#.ssm_beta=layers.#.linear_attn.in_proj_b blk.#.ssm_in=layers.#.linear_attn.in_proj_qkvz
       blk.#.ssm_ba=layers.#.linear_attn.in_proj_ba blk.#.ssm_a=layers.#.linear_attn.A_log
       blk.#.ssm_dt.bias=layers.#.linear_attn.dt_bias blk.#.ssm_conv1d=layers.#.linear_attn.conv1d
       blk.#.ssm_norm=layers.#.linear_attn.norm blk.#.ssm_out=layers.#.linear_attn.out_proj)";
constexpr std::string_view feedForward =
    R"(blk.#.ffn_gate=layers.#.feed_forward.gate_proj blk.#.ffn_up=layers.#.feed_forward.up_proj
       blk.#.ffn_down=layers.#.feed_forward.down_proj)";
constexpr std::string_view nemotron =
    R"(token_embd=embeddings output_norm=norm_f blk.#.attn_norm=layers.#.norm blk.#.attn_q=layers.#.mixer.q_proj
       blk.#.attn_k=layers.#.mixer.k_proj blk.#.attn_v=layers.#.mixer.v_proj blk.#.attn_output=layers.#.mixer.o_proj
       blk.#.ffn_up=layers.#.mixer.up_proj blk.#.ffn_down=layers.#.mixer.down_proj blk.#.ssm_in=layers.#.mixer.in_proj
       blk.#.ssm_conv1d=layers.#.mixer.conv1d blk.#.ssm_dt.bias=layers.#.mixer.dt_bias blk.#.ssm_a=layers.#.mixer.A_log
       blk.#.ssm_d=layers.#.mixer.D blk.#.ssm_norm=layers.#.mixer.norm blk.#.ssm_out=layers.#.mixer.out_proj
       blk.#.ffn_gate_inp=layers.#.mixer.gate blk.#.exp_probs_b.bias=layers.#.mixer.gate.e_score_correction_bias
       blk.#.ffn_up_exps=layers.#.mixer.experts.@.up_proj blk.#.ffn_down_exps=layers.#.mixer.experts.@.down_proj
       blk.#.ffn_up_shexp=layers.#.mixer.shared_experts.up_proj blk.#.ffn_down_shexp=layers.#.mixer.shared_experts.down_proj
       blk.#.ffn_latent_down=layers.#.mixer.fc1_latent_proj blk.#.ffn_latent_up=layers.#.mixer.fc2_latent_proj)";
constexpr std::string_view leastStep = "Mamba's time step is at least 0.001";
constexpr std::string_view t5 =
    R"(token_embd=shared output_norm=encoder.final_layer_norm blk.#.attn_norm=encoder.block.#.layer.0.layer_norm
       blk.#.attn_q=encoder.block.#.layer.0.SelfAttention.q blk.#.attn_k=encoder.block.#.layer.0.SelfAttention.k
       blk.#.attn_v=encoder.block.#.layer.0.SelfAttention.v blk.#.attn_o=encoder.block.#.layer.0.SelfAttention.o
       blk.#.attn_rel_b=encoder.block.#.layer.0.SelfAttention.relative_attention_bias
       blk.#.ffn_norm=encoder.block.#.layer.1.layer_norm blk.#.ffn_gate=encoder.block.#.layer.1.DenseReluDense.wi_0
       blk.#.ffn_up=encoder.block.#.layer.1.DenseReluDense.wi blk.#.ffn_down=encoder.block.#.layer.1.DenseReluDense.wo)";
constexpr std::string_view farthestBucket = "distances from 128 on share a bucket";

constexpr auto families = std::to_array<GgufFamily>({
    {"llama", "llama", "", "", true},
    {"mistral3", "ministral3", "", "", true},
    {"granite", "granite", "", "", true},
    {"cohere2", "cohere2"},
    {"glm4", "glm4",
     R"(blk.#.ffn_up=layers.#.mlp.gate_up_proj blk.#.post_attention_norm=layers.#.post_self_attn_layernorm
        blk.#.post_ffw_norm=layers.#.post_mlp_layernorm)"},
    {"gpt-oss", "gpt_oss",
     R"(blk.#.post_attention_norm=layers.#.post_attention_layernorm blk.#.attn_sinks.weight=layers.#.self_attn.sinks
        blk.#.ffn_gate_inp=layers.#.mlp.router)"},
    {"deepseek2", "deepseek_v3",
     R"(blk.#.attn_q_a=layers.#.self_attn.q_a_proj blk.#.attn_q_a_norm=layers.#.self_attn.q_a_layernorm
        blk.#.attn_q_b=layers.#.self_attn.q_b_proj blk.#.attn_kv_a_mqa=layers.#.self_attn.kv_a_proj_with_mqa
        blk.#.attn_kv_a_norm=layers.#.self_attn.kv_a_layernorm blk.#.attn_kv_b=layers.#.self_attn.kv_b_proj
        blk.#.exp_probs_b.bias=layers.#.mlp.gate.e_score_correction_bias
        blk.#.ffn_gate_shexp=layers.#.mlp.shared_experts.gate_proj blk.#.ffn_up_shexp=layers.#.mlp.shared_experts.up_proj
        blk.#.ffn_down_shexp=layers.#.mlp.shared_experts.down_proj)"},
    {"llama4", "llama4_text",
     R"(blk.#.ffn_gate_inp=layers.#.feed_forward.router blk.#.ffn_gate_exps=layers.#.feed_forward.experts.@.gate_proj
        blk.#.ffn_up_exps=layers.#.feed_forward.experts.@.up_proj
        blk.#.ffn_down_exps=layers.#.feed_forward.experts.@.down_proj
        blk.#.ffn_gate_shexp=layers.#.feed_forward.shared_expert.gate_proj
        blk.#.ffn_up_shexp=layers.#.feed_forward.shared_expert.up_proj
        blk.#.ffn_down_shexp=layers.#.feed_forward.shared_expert.down_proj)",
     "", false, false, feedForward},
    {"gemma4", "gemma4_text",
     R"(per_layer_token_embd=embed_tokens_per_layer per_layer_model_proj=per_layer_model_projection
        per_layer_proj_norm=per_layer_projection_norm blk.#.inp_gate=layers.#.per_layer_input_gate
        blk.#.proj=layers.#.per_layer_projection blk.#.post_norm=layers.#.post_per_layer_input_norm
        blk.#.layer_output_scale.weight=layers.#.layer_scalar blk.#.ffn_gate_inp=layers.#.router.proj
        blk.#.ffn_gate_inp.scale=layers.#.router.scale blk.#.ffn_down_exps.scale=layers.#.router.per_expert_scale
        blk.#.ffn_gate_up_exps.weight=layers.#.experts.gate_up_proj blk.#.ffn_gate_exps=layers.#.experts.@.gate_proj
        blk.#.ffn_up_exps=layers.#.experts.@.up_proj blk.#.ffn_down_exps=layers.#.experts.@.down_proj
        blk.#.pre_ffw_norm_2=layers.#.pre_feedforward_layernorm_2 blk.#.post_ffw_norm_1=layers.#.post_feedforward_layernorm_1
        blk.#.post_ffw_norm_2=layers.#.post_feedforward_layernorm_2)",
     "", false, false, laterGemma},
    {"qwen2moe", "qwen2_moe", qwenShared},
    {"qwen35", "qwen3_5_text", deltaRule, "", false, true},
    {"qwen35moe", "qwen3_5_moe_text", deltaRule, "", false, true, qwenShared},
    {"qwen3next", "qwen3_next", deltaRule, "", false, true, qwenShared},
    {"lfm2", "lfm2",
     R"(token_embd_norm=embedding_norm output_norm=embedding_norm blk.#.attn_norm=layers.#.operator_norm
        blk.#.ffn_norm=layers.#.ffn_norm blk.#.attn_output=layers.#.self_attn.out_proj
        blk.#.attn_q_norm=layers.#.self_attn.q_layernorm blk.#.attn_k_norm=layers.#.self_attn.k_layernorm
        blk.#.shortconv.conv=layers.#.conv.conv blk.#.shortconv.in_proj=layers.#.conv.in_proj
        blk.#.shortconv.out_proj=layers.#.conv.out_proj)",
     "", false, false, feedForward},
    {"nemotron_h", "nemotron_h", nemotron, leastStep},
    {"nemotron_h_moe", "nemotron_h", nemotron, leastStep},
    {"t5", "t5", t5, farthestBucket},
    {"t5encoder", "t5", t5, farthestBucket},
    {"modern-bert", "modernbert",
     R"(token_embd=embeddings.tok_embeddings token_embd_norm=embeddings.norm output_norm=final_norm
        blk.#.attn_norm=layers.#.attn_norm blk.#.attn_qkv=layers.#.attn.Wqkv blk.#.attn_output=layers.#.attn.Wo
        blk.#.ffn_norm=layers.#.mlp_norm blk.#.ffn_up=layers.#.mlp.Wi blk.#.ffn_down=layers.#.mlp.Wo)"},
    {"smollm3", "smollm3", "", "", true},
    {"olmo", "olmo", "", "", true},
    {"olmo2", "olmo2", laterGemma},
    {"olmoe", "olmoe"},
    {"qwen2", "qwen2"},
    {"qwen2vl", "qwen2"},
    {"qwen3", "qwen3"},
    {"qwen3vl", "qwen3"},
    {"qwen3moe", "qwen3_moe"},
    {"qwen3vlmoe", "qwen3_moe"},
    {"gemma", "gemma", "", "", false, true},
    {"gemma2", "gemma2", laterGemma, "", false, true},
    {"gemma3", "gemma3_text", laterGemma, "", false, true},
    {"phi2", "phi",
     R"(output_norm=final_layernorm blk.#.attn_output=layers.#.self_attn.dense blk.#.ffn_up=layers.#.mlp.fc1
        blk.#.ffn_down=layers.#.mlp.fc2)"},
    {"phi3", "phi3", "blk.#.attn_qkv=layers.#.self_attn.qkv_proj blk.#.ffn_up=layers.#.mlp.gate_up_proj"},
    {"starcoder2", "starcoder2", "blk.#.ffn_up=layers.#.mlp.c_fc blk.#.ffn_down=layers.#.mlp.c_proj"},
    {"gpt2", "gpt2",
     R"(token_embd=wte position_embd=wpe output_norm=ln_f blk.#.attn_norm=h.#.ln_1 blk.#.ffn_norm=h.#.ln_2
        blk.#.attn_qkv=h.#.attn.c_attn blk.#.attn_output=h.#.attn.c_proj blk.#.ffn_up=h.#.mlp.c_fc
        blk.#.ffn_down=h.#.mlp.c_proj)",
     "scores scaled by 1/√(head size) in every layer"},
    {"gptneox", "gpt_neox",
     R"(token_embd=embed_in output_norm=final_layer_norm blk.#.attn_qkv=layers.#.attention.query_key_value
        blk.#.attn_output=layers.#.attention.dense blk.#.ffn_up=layers.#.mlp.dense_h_to_4h
        blk.#.ffn_down=layers.#.mlp.dense_4h_to_h)"},
    {"bloom", "bloom",
     R"(token_embd=word_embeddings token_embd_norm=word_embeddings_layernorm output_norm=ln_f
        blk.#.attn_norm=h.#.input_layernorm blk.#.ffn_norm=h.#.post_attention_layernorm
        blk.#.attn_qkv=h.#.self_attention.query_key_value blk.#.attn_output=h.#.self_attention.dense
        blk.#.ffn_up=h.#.mlp.dense_h_to_4h blk.#.ffn_down=h.#.mlp.dense_4h_to_h)"},
    {"falcon", "falcon",
     R"(token_embd=word_embeddings output_norm=ln_f blk.#.attn_norm=h.#.input_layernorm
        blk.#.attn_norm_2=h.#.ln_attn blk.#.attn_qkv=h.#.self_attention.query_key_value
        blk.#.attn_output=h.#.self_attention.dense blk.#.ffn_up=h.#.mlp.dense_h_to_4h
        blk.#.ffn_down=h.#.mlp.dense_4h_to_h)",
     "rotary positions and not ALiBi"},
    {"bert", "bert",
     R"(token_embd=embeddings.word_embeddings position_embd=embeddings.position_embeddings
        token_types=embeddings.token_type_embeddings token_embd_norm=embeddings.LayerNorm
        blk.#.attn_q=encoder.layer.#.attention.self.query blk.#.attn_k=encoder.layer.#.attention.self.key
        blk.#.attn_v=encoder.layer.#.attention.self.value
        blk.#.attn_output=encoder.layer.#.attention.output.dense
        blk.#.attn_output_norm=encoder.layer.#.attention.output.LayerNorm
        blk.#.ffn_up=encoder.layer.#.intermediate.dense blk.#.ffn_down=encoder.layer.#.output.dense
        blk.#.layer_output_norm=encoder.layer.#.output.LayerNorm)"},
});

} // namespace

const GgufFamily* ggufFamilyFor(std::string_view type)
{
    const std::string_view kin = type == "mistral" || type == "mixtral" ? "llama"
                                 : type == "olmo3"                      ? "olmo2"
                                                                        : type;
    const auto* found = std::ranges::find(families, kin, &GgufFamily::type);
    return found == families.end() ? nullptr : found;
}

const GgufFamily& familyOf(const Gguf& gguf)
{
    const std::string architecture = gguf["general.architecture"].text();
    const auto* found = std::ranges::find(families, architecture, &GgufFamily::architecture);
    if (found != families.end())
        return *found;
    if (architecture == "clip")
        fail("{}: this is the image or sound encoder of a model. Give the GGUF file of its text model.",
             gguf.name);
    std::string known;
    for (const GgufFamily& family : families)
        known.append(known.empty() ? "" : ", ").append(family.architecture);
    fail("{}: the GGUF architecture \"{:.100}\" is not supported. These are: {}.", gguf.name, architecture,
         known);
}

} // namespace ga
