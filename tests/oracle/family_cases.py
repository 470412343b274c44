"""The small models that make_families.py writes, each as a config in the dialect from before transformers 5.

A case named after its family states sizes only, so every optional key takes its default. The others switch on
what the family can do, with windows and scaling thresholds shorter than the test's 170 tokens.
"""

GPT = {"n_layer": 3, "n_head": 4, "n_embd": 64}
SIZES = {"num_hidden_layers": 3, "num_attention_heads": 4, "hidden_size": 64}
DENSE = SIZES | {"intermediate_size": 80}
GROUPED = DENSE | {"num_key_value_heads": 2}
FEW = {"num_experts": 12, "moe_intermediate_size": 24}
SHARED = FEW | {"shared_expert_intermediate_size": 40}
STATE = {"linear_num_key_heads": 2, "linear_num_value_heads": 4, "linear_key_head_dim": 12}
DELTA = GROUPED | STATE | {"num_hidden_layers": 5, "head_dim": 32, "linear_value_head_dim": 40}
MAMBA = {"mamba_num_heads": 8, "mamba_head_dim": 10, "ssm_state_size": 20}

BARE = {
    "gpt2": GPT,
    "gptj": {"n_layer": 3, "n_head": 2, "n_embd": 144},
    "gpt_neox": DENSE,
    "bloom": {"n_layer": 3, "n_head": 4, "hidden_size": 64},
    "falcon": SIZES,
    "opt": SIZES | {"ffn_dim": 80},
    "llama": DENSE,
    "mistral": DENSE | {"num_attention_heads": 8},
    "mixtral": GROUPED,
    "qwen2": GROUPED,
    "qwen3": GROUPED,
    "qwen3_moe": DENSE | {"num_experts": 12, "moe_intermediate_size": 24},
    "smollm3": DENSE | {"num_hidden_layers": 5},
    "gemma": GROUPED,
    "gemma2": DENSE,
    "gemma3_text": DENSE | {"num_hidden_layers": 7},
    "olmo": DENSE,
    "olmo2": DENSE,
    "olmoe": DENSE | {"num_experts": 12},
    "phi": DENSE,
    "phi3": DENSE,
    "starcoder2": DENSE,
    "bert": DENSE,
    "roberta": DENSE,
    "xlm-roberta": DENSE,
    "distilbert": {"n_layers": 3, "n_heads": 4, "dim": 64, "hidden_dim": 80},
    "ministral": GROUPED | {"head_dim": 16},
    "ministral3": GROUPED,
    "olmo3": DENSE | {"num_hidden_layers": 5},
    "qwen2_moe": GROUPED | SHARED,
    "granite": DENSE,
    "cohere2": DENSE | {"num_hidden_layers": 5},
    "glm4": DENSE,
    "gpt_oss": GROUPED | {"num_local_experts": 6},
    "deepseek_v3": DENSE
    | {"num_hidden_layers": 5, "num_key_value_heads": 4, "kv_lora_rank": 24, "q_lora_rank": 40}
    | {"n_routed_experts": 32, "moe_intermediate_size": 12},
    "llama4_text": GROUPED | {"num_hidden_layers": 5, "intermediate_size_mlp": 96, "num_local_experts": 4},
    "gemma4_text": DENSE
    | {"num_hidden_layers": 7, "head_dim": 8, "global_head_dim": 16, "vocab_size_per_layer_input": 300},
    "qwen3_5_text": DELTA,
    "qwen3_5_moe_text": DELTA | SHARED,
    "qwen3_next": DELTA | SHARED,
    "lfm2": GROUPED,
    "nemotron_h": {key: GROUPED[key] for key in GROUPED if key != "num_hidden_layers"}
    | MAMBA
    | {"moe_intermediate_size": 24, "moe_shared_expert_intermediate_size": 40},
    "modernbert": DENSE | {"num_hidden_layers": 5},
    "t5": {"num_layers": 3, "num_heads": 4, "d_model": 64, "d_ff": 80, "d_kv": 12},
    "bart": {"encoder_layers": 3, "encoder_attention_heads": 4, "d_model": 64, "encoder_ffn_dim": 80}
    | {"decoder_layers": 1, "decoder_ffn_dim": 8},
}

SHORT = {"original_max_position_embeddings": 64}
LONGROPE = {
    "type": "longrope",
    "short_factor": [1.0, 1.1, 1.2, 1.3, 1.4, 1.5],
    "long_factor": [1.2, 2.0, 3.0, 4.5, 6.0, 8.0],
}
QWEN_WINDOW = {"use_sliding_window": True, "sliding_window": 40, "max_window_layers": 1}
ALTERNATING = {"layer_types": ["sliding_attention", "full_attention", "sliding_attention"]}
LATER_GEMMA = {"num_key_value_heads": 2, "head_dim": 24, "query_pre_attn_scalar": 10, "sliding_window": 40}
NEW_FALCON = {"new_decoder_architecture": True, "num_kv_heads": 2}
GEMMA3 = LATER_GEMMA | {
    "num_hidden_layers": 4,
    "sliding_window_pattern": 2,
    "rope_theta": 3000.0,
    "rope_local_base_freq": 50.0,
    "rope_scaling": {"rope_type": "linear", "factor": 4.0},
    "attn_logit_softcapping": 1.0,
}
YARN = SHORT | {"rope_type": "yarn", "factor": 4.0}
MINISTRAL3 = {
    "head_dim": 24,
    "rope_parameters": YARN
    | {"rope_theta": 500.0, "llama_4_scaling_beta": 0.4, "mscale": 1.0, "mscale_all_dim": 1.0},
}
GRANITE = {
    "embedding_multiplier": 3.0,
    "attention_multiplier": 0.1,
    "residual_multiplier": 0.4,
    "logits_scaling": 2.0,
}
LATENT = {"qk_nope_head_dim": 16, "qk_rope_head_dim": 8, "v_head_dim": 20, "first_k_dense_replace": 1}
LLAMA4 = {"attention_chunk_size": 50, "floor_scale": 30, "attn_scale": 0.5, "head_dim": 24}
GEMMA4 = {
    "layer_types": ["sliding_attention", "sliding_attention", "full_attention"] * 2 + ["full_attention"],
    "sliding_window": 40,
    "num_key_value_heads": 2,
    "hidden_size_per_layer_input": 12,
    "num_kv_shared_layers": 3,
    "use_double_wide_mlp": True,
    "final_logit_softcapping": 1.5,
}
GEMMA4_EXPERTS = FEW | {
    "sliding_window": 40,
    "hidden_size_per_layer_input": 0,
    "attention_k_eq_v": True,
    "num_global_key_value_heads": 1,
    "enable_moe_block": True,
    "top_k_experts": 3,
}
EVERY_OTHER = {"num_hidden_layers": 4, "full_attention_interval": 2}
THREE_POSITIONS = {"rope_type": "default", "rope_theta": 500.0, "mrope_section": [2, 1, 1]}
LFM2 = {"num_hidden_layers": 5, "full_attn_idxs": [1, 3], "block_ff_dim": 100, "block_multiple_of": 16}
NEMOTRON = {"head_dim": 24, "n_groups": 2, "hybrid_override_pattern": "M-*M-M*-"}
NEMOTRON_EXPERTS = NEMOTRON | {"hybrid_override_pattern": "ME*EM*E", "routed_scaling_factor": 2.5}

VARIANTS = {
    "gpt2 planted": {},
    "bert planted": {},
    "gpt2 by layer": {"scale_attn_by_inverse_layer_idx": True, "n_inner": 72, "layer_norm_epsilon": 1e-2},
    "gpt2 unscaled": {"scale_attn_weights": False, "activation_function": "relu", "n_head": 16},
    "gptj partial": GPT | {"rotary_dim": 8},
    "gpt_neox sequential": {
        "use_parallel_residual": False,
        "rotary_pct": 0.5,
        "rotary_emb_base": 500,
        "attention_bias": False,
    },
    "bloom six heads": {"n_head": 6, "hidden_size": 72, "apply_residual_connection_post_layernorm": True},
    "falcon new decoder": NEW_FALCON | {"rope_theta": 500.0},
    "falcon one norm": NEW_FALCON | {"num_ln_in_parallel_attn": 1, "ffn_hidden_size": 80},
    "falcon sequential": {"multi_query": False, "parallel_attn": False, "bias": True},
    "falcon alibi": {
        "alibi": True,
        "multi_query": False,
        "parallel_attn": False,
        "bias": True,
        "num_attention_heads": 12,
        "hidden_size": 72,
    },
    "opt post-norm": {"do_layer_norm_before": False, "word_embed_proj_dim": 48},
    "opt unbiased": {"enable_bias": False, "layer_norm_elementwise_affine": False},
    "llama grouped": {
        "num_key_value_heads": 2,
        "head_dim": 40,
        "rope_theta": 500.0,
        "attention_bias": True,
        "mlp_bias": True,
        "tie_word_embeddings": True,
        "rms_norm_eps": 1e-2,
    },
    "llama linear": {"rope_scaling": {"type": "linear", "factor": 3.0}},
    "llama dynamic": {"max_position_embeddings": 64, "rope_scaling": {"rope_type": "dynamic", "factor": 2.0}},
    "llama llama3": {
        "rope_theta": 500.0,
        "rope_scaling": SHORT
        | {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0},
    },
    "llama yarn": {"rope_theta": 500.0, "rope_scaling": SHORT | {"type": "yarn", "factor": 32.0}},
    "qwen2 yarn": {
        "rope_theta": 500.0,
        "max_position_embeddings": 256,
        "rope_scaling": SHORT
        | {"rope_type": "yarn", "factor": 4.0, "beta_fast": 8, "beta_slow": 0.5, "truncate": False}
        | {"mscale": 2.0, "mscale_all_dim": 0.7},
    },
    "phi3 longrope": SHORT
    | {
        "partial_rotary_factor": 0.75,
        "rope_scaling": LONGROPE,
        "num_key_value_heads": 2,
        "sliding_window": 90,
    },
    "phi3 longrope short": {
        "partial_rotary_factor": 0.75,
        "original_max_position_embeddings": 256,
        "rope_scaling": LONGROPE,
    },
    "mistral window": {"num_key_value_heads": 2, "sliding_window": 40},
    "mistral no window": {"sliding_window": None},
    "mistral alternating": ALTERNATING | {"sliding_window": 40, "head_dim": 8},
    "mixtral window": {"sliding_window": 40, "num_local_experts": 5, "num_experts_per_tok": 3},
    "mixtral stacked": {"num_local_experts": 4},
    "qwen2 window": QWEN_WINDOW,
    "qwen2 window off": QWEN_WINDOW | {"use_sliding_window": False},
    "qwen3 window": QWEN_WINDOW | ALTERNATING | {"head_dim": 24, "attention_bias": True},
    "qwen3_moe mixed": QWEN_WINDOW
    | {"norm_topk_prob": True, "num_experts_per_tok": 3, "mlp_only_layers": [1]},
    "qwen3_moe stacked": {"decoder_sparse_step": 2, "num_experts_per_tok": 2, "head_dim": 24},
    "smollm3 window": {"no_rope_layers": [1, 0, 1, 0, 1], "use_sliding_window": True, "sliding_window": 40},
    "gemma narrow": {"head_dim": 24, "hidden_act": "gelu"},
    "gemma2 capped": LATER_GEMMA | {"attn_logit_softcapping": 2.0, "final_logit_softcapping": 1.5},
    "gemma3_text two bases": GEMMA3,
    "gemma3_text tower": GEMMA3,
    "olmo clipped": {"clip_qkv": 0.8, "num_key_value_heads": 2},
    "olmo2 grouped": {"num_key_value_heads": 2, "rope_theta": 500.0},
    "olmoe clipped": {"clip_qkv": 0.8, "num_key_value_heads": 2, "num_experts_per_tok": 2},
    "phi normed": {"qk_layernorm": True, "partial_rotary_factor": 0.25, "num_key_value_heads": 2},
    "starcoder2 window": {"sliding_window": 40, "use_bias": False, "norm_epsilon": 1e-2},
    "bert relu": {"hidden_act": "relu", "type_vocab_size": 3, "layer_norm_eps": 1e-2},
    "roberta padding": {"pad_token_id": 3, "type_vocab_size": 1, "max_position_embeddings": 174},
    "qwen3 attn_factor": {"head_dim": 24, "rope_scaling": YARN | {"attn_factor": 0.878}},
    "ministral alternating": ALTERNATING | {"sliding_window": 40},
    "ministral3 warm": MINISTRAL3 | {"sliding_window": 100},
    "ministral3 tower": MINISTRAL3,
    "olmo3 yarn": {"sliding_window": 40, "rope_theta": 500.0, "rope_scaling": YARN, "num_key_value_heads": 2},
    "qwen2_moe mixed": QWEN_WINDOW | {"norm_topk_prob": True, "mlp_only_layers": [1], "qkv_bias": False},
    "granite scaled": GRANITE | {"attention_bias": True, "mlp_bias": True, "tie_word_embeddings": True},
    "cohere2 window": {"sliding_window": 40, "sliding_window_pattern": 2, "num_key_value_heads": 2},
    "glm4 unbiased": {"attention_bias": False, "head_dim": 24, "partial_rotary_factor": 0.25},
    "gpt_oss window": {"sliding_window": 40, "head_dim": 24, "rope_scaling": YARN, "num_experts_per_tok": 2},
    "deepseek_v3 yarn": LATENT
    | {"rope_scaling": YARN | {"mscale": 1.0, "mscale_all_dim": 1.0}, "attention_bias": True}
    | {"n_shared_experts": 2, "rms_norm_eps": 1e-2},
    "deepseek_v3 stacked": LATENT
    | {"q_lora_rank": None, "rope_interleave": False, "norm_topk_prob": False, "n_group": 2, "topk_group": 1},
    "llama4_text chunks": LLAMA4 | {"interleave_moe_layer_step": 2, "num_experts_per_tok": 2},
    "llama4_text unnormed": LLAMA4 | {"use_qk_norm": False, "no_rope_layers": [0, 1, 1, 0, 1]},
    "llama4_text tower": LLAMA4 | {"rope_scaling": YARN},
    "gemma4_text shared": GEMMA4,
    "gemma4_text experts": GEMMA4_EXPERTS,
    "gemma4_text tower": GEMMA4,
    "qwen3_5_text alike": EVERY_OTHER
    | {"linear_num_value_heads": 2, "linear_conv_kernel_dim": 2, "attention_bias": True},
    "qwen3_5_text tower": EVERY_OTHER | {"rope_parameters": THREE_POSITIONS | {"mrope_interleaved": True}},
    "qwen3_5_moe_text tower": EVERY_OTHER | {"rope_parameters": THREE_POSITIONS},
    "qwen3_next stacked": EVERY_OTHER | {"mlp_only_layers": [1], "norm_topk_prob": False},
    "lfm2 hybrid": LFM2 | {"block_ffn_dim_multiplier": 1.3},
    "lfm2 biased": LFM2 | {"conv_bias": True, "conv_L_cache": 5, "block_auto_adjust_ff_dim": False},
    "nemotron_h dense": NEMOTRON | {"use_bias": True, "mlp_bias": True, "time_step_min": 0.3},
    "nemotron_h experts": NEMOTRON_EXPERTS | {"use_conv_bias": False, "n_group": 2},
    "nemotron_h stacked": NEMOTRON_EXPERTS | {"moe_latent_size": 32, "n_routed_experts": 5},
    "modernbert biased": {"local_attention": 40, "global_attn_every_n_layers": 2, "local_rope_theta": 50.0}
    | {"norm_bias": True, "attention_bias": True, "mlp_bias": True},
    "t5 gated": {"feed_forward_proj": "gated-gelu", "relative_attention_num_buckets": 12}
    | {"relative_attention_max_distance": 50},
    "bart scaled": {"scale_embedding": True, "activation_function": "relu", "max_position_embeddings": 170},
}


def bare(family):
    # Some families' default padding ids lie outside so small a vocabulary.
    padding = {"pad_token_id": 0} if family in ("phi3", "smollm3", "glm4", "modernbert") else {}
    return {"model_type": family, "vocab_size": 300} | padding | BARE[family]


def cases():
    for name in [*BARE, *VARIANTS]:
        yield name, bare(name.split()[0]) | VARIANTS.get(name, {})
