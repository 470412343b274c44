"""The small models that make_families.py writes, each as a config in the dialect from before transformers 5.

A case named after its family states sizes only, so every optional key takes its default. The others switch on
what the family can do, with windows and scaling thresholds shorter than the test's 170 tokens.
"""

GPT = {"n_layer": 3, "n_head": 4, "n_embd": 64}
SIZES = {"num_hidden_layers": 3, "num_attention_heads": 4, "hidden_size": 64}
DENSE = SIZES | {"intermediate_size": 80}
GROUPED = DENSE | {"num_key_value_heads": 2}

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

VARIANTS = {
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
}


def cases():
    common = {"vocab_size": 300}
    for name in [*BARE, *VARIANTS]:
        family = name.split()[0]
        # These families' default padding ids lie outside so small a vocabulary.
        padding = {"pad_token_id": 0} if family in ("phi3", "smollm3") else {}
        yield name, {"model_type": family} | common | padding | BARE[family] | VARIANTS.get(name, {})
