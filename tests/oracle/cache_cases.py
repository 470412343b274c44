"""What transformers predicts with rounded keys and values, and with scaled positions."""

import gguf
import torch
from answers import write_ids
from random_models import random_model
from transformers import AttentionInterface, AutoConfig, AutoModelForCausalLM

SIZES = {"num_hidden_layers": 2, "num_attention_heads": 2, "num_key_value_heads": 1, "hidden_size": 64}
HEAD_SIZES = {"llama": 128, "qwen3": 64, "qwen2": 96}
TYPES = ("q8_0/q4_0", "q5_1/bf16", "q4_1/q5_0", "fp8/fp8")


def hadamard(size):
    matrix = torch.ones(1, 1)
    while len(matrix) < size:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix / size**0.5


def stored(rows, kind, rotated):
    """`rotated` channels at a time go through a Hadamard matrix, or with 0 none."""
    if plain := {"f16": torch.half, "bf16": torch.bfloat16, "fp8": torch.float8_e4m3fn}.get(kind):
        return rows.to(plain).float()
    rotation = hadamard(rotated) if rotated else torch.eye(32)
    block = gguf.GGMLQuantizationType[kind.upper()]
    mixed = (rows.reshape(-1, len(rotation)) @ rotation).numpy()
    return (torch.from_numpy(gguf.dequantize(gguf.quantize(mixed, block), block)) @ rotation).view(rows.shape)


def log_probabilities(model, ids, types, rotate):
    """Of the second half, as llama-perplexity scores it."""
    keys, values = types.split("/")

    def attend(_module, q, k, v, _mask, scaling=None, **_):
        size = k.shape[-1]
        if model.config.model_type == "llama":  # its GGUF file keeps each rotary pair side by side
            q, k = (rows.unflatten(-1, (2, -1)).transpose(-1, -2).flatten(-2) for rows in (q, k))
        rotates = rotate and size % 64 == 0
        k, v = stored(k, keys, size * rotates), stored(v, values, 64 * rotates)
        mixed = torch.nn.functional.scaled_dot_product_attention(
            q, k, v, is_causal=True, scale=scaling, enable_gqa=True
        )
        return mixed.transpose(1, 2), None

    AttentionInterface.register("rounded", attend)
    model.set_attn_implementation("rounded")
    return model(ids).logits[:, ids.shape[1] // 2 : -1].log_softmax(-1)


def cache_answers(out):
    answers = []
    ids = torch.randint(2, 300, (2, 128))
    for family, size in HEAD_SIZES.items():
        model = random_model({"model_type": family, "head_dim": size, "intermediate_size": 64} | SIZES)
        model.save_pretrained(out / family)
        write_ids(out / family, ids)
        exact = log_probabilities(model, ids, "f16/f16", False)
        for types, rotate in (*((types, True) for types in TYPES), ("q4_0/q4_0", False)):
            rounded = log_probabilities(model, ids, types, rotate)
            divergence = (exact.exp() * (exact - rounded)).sum(-1).mean().item()
            same = (exact.argmax(-1) == rounded.argmax(-1)).float().mean().item()
            answers.append(
                {"model": family, "types": types, "rotate": rotate, "kl": divergence, "same": same}
            )
    return answers


def scaled(folder, kind, factor):
    """The model with its positions scaled as a runtime would."""
    config = AutoConfig.from_pretrained(folder)
    rope = config.rope_parameters
    if kind == "ntk":
        rope["rope_theta"] *= factor ** (config.head_dim / (config.head_dim - 2))
    elif kind:
        rope |= {"rope_type": kind, "factor": factor}
    if kind == "yarn":
        rope["original_max_position_embeddings"] = config.max_position_embeddings
    return AutoModelForCausalLM.from_pretrained(folder, config=config, dtype=torch.float32).eval()


def stretch_answers(folder, ids):
    return {
        kind: scaled(folder, kind, 4.0)(ids, labels=ids).loss.item() for kind in ("linear", "ntk", "yarn")
    }
