"""Adapters that PEFT saved, each with its base and the answers of the model that PEFT runs."""

import json

import torch
from family_cases import BARE, bare
from gguf_writing import write_gguf
from peft import LoraConfig, get_peft_model
from random_models import random_model, write_expected
from trainer_cases import TOWERS
from transformers import AutoModelForImageTextToText

LLAMA = {"model_type": "llama", "num_key_value_heads": 2} | BARE["llama"]
BIASED = LLAMA | {"attention_bias": True, "mlp_bias": True}
TIED = LLAMA | {"tie_word_embeddings": True}
GPT2 = {"model_type": "gpt2"} | BARE["gpt2"]
USUAL = {"r": 4, "lora_alpha": 6, "target_modules": ["q_proj", "k_proj", "up_proj"]}

CASES = {
    "plain": (LLAMA, {}),
    "pickled": (LLAMA, {"target_modules": "all-linear", "init_lora_weights": "gaussian"}),
    "rank stabilised": (LLAMA, {"use_rslora": True}),
    "patterns": (
        LLAMA,
        {
            "rank_pattern": {r"layers\.1\..*q_proj": 2, "q_proj": 6, "_proj": 3},
            "alpha_pattern": {"up_proj": 15},
        },
    ),
    "some layers": (LLAMA, {"layers_to_transform": [0, 2], "exclude_modules": r".*\.2\.mlp\..*"}),
    "dora": (LLAMA, {"use_dora": True, "target_modules": ["q_proj", "down_proj", "embed_tokens"]}),
    "gpt2": (GPT2, {"target_modules": ["c_attn", "c_proj"], "fan_in_fan_out": False}),
    "gpt2 dora": (GPT2, {"target_modules": ["c_attn", "c_fc"], "use_dora": True, "fan_in_fan_out": True}),
    "embedding and head": (LLAMA, {"target_modules": ["embed_tokens", "lm_head", "v_proj"]}),
    "tied embedding": (TIED, {"target_modules": ["embed_tokens", "v_proj"]}),
    "tied on purpose": (TIED, {"modules_to_save": ["embed_tokens"], "ensure_weight_tying": True}),
    "new tokens": (LLAMA, {"modules_to_save": ["embed_tokens", "lm_head", "input_layernorm"]}),
    "all biases": (BIASED, {"bias": "all"}),
    "own biases": (BIASED, {"bias": "lora_only"}),
    "bias of B": (BIASED, {"lora_bias": True}),
    "encoder": ({"model_type": "distilbert"} | BARE["distilbert"], {"target_modules": ["q_lin", "lin1"]}),
    "tower": (TOWERS["llava"], {}),
    "experts": (bare("qwen3_moe"), {"target_modules": "all-linear"}),
    "experts of mixtral": (
        bare("mixtral"),
        {"target_parameters": ["mlp.experts.down_proj"], "target_modules": []},
    ),
    "experts turned": (
        bare("gpt_oss"),
        {"target_parameters": ["gate_up_proj", "down_proj"], "target_modules": []},
    ),
    "own config": (LLAMA, {}),
    "trained beside": (LLAMA, {}),
}


def write_case(folder, settings, options):
    base = random_model(settings, AutoModelForImageTextToText if "text_config" in settings else None)
    base.save_pretrained(folder / "base")
    if folder.name == "plain":
        write_gguf(folder / "base" / "elsewhere" / "base.gguf", base)
    vocabulary = 310 if folder.name == "new tokens" else 300
    if vocabulary > 300:
        base.resize_token_embeddings(vocabulary, mean_resizing=False)
    if folder.name == "own config":
        base = random_model(settings | {"rope_scaling": {"rope_type": "linear", "factor": 4.0}})
        base.config.save_pretrained(folder)
    model = get_peft_model(base, LoraConfig(**USUAL | options)).eval()
    if folder.name == "trained beside":  # as LongLoRA does
        whole = {
            name: tensor for name, tensor in model.state_dict().items() if "embed" in name or "norm" in name
        }
        torch.save(
            {name: tensor.mul_(1.3) for name, tensor in whole.items()}, folder / "trainable_params.bin"
        )
    for parameter in model.parameters():
        if parameter.requires_grad:
            parameter += torch.randn_like(parameter) * 0.12
    model.save_pretrained(folder, safe_serialization=folder.name != "pickled", save_embedding_layers=False)
    config = folder / "adapter_config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"base_model_name_or_path": "base"}))
    write_expected(folder, model.get_base_model(), vocabulary)


def write_all(out):
    (out / "plain" / "base" / "elsewhere").mkdir(parents=True)
    for name, (settings, options) in CASES.items():
        write_case(out / name, settings, options)
