"""models.py NAME FOLDER: puts one of the benchmark's models in FOLDER.

It has its real weights if they can be downloaded, and otherwise random ones of the same shapes.
"""

import functools
import json
import sys
from pathlib import Path

import gguf
import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.numpy import save_file
from transformers import AutoConfig, AutoModel, GPT2Config, LlamaConfig

SMOLLM2 = LlamaConfig(
    vocab_size=49152,
    hidden_size=576,
    intermediate_size=1536,
    num_hidden_layers=30,
    num_attention_heads=9,
    num_key_value_heads=3,
    max_position_embeddings=8192,
)
PUBLISHED = json.loads((Path(__file__).parents[1] / "oracle" / "published_configs.json").read_text())
FILES = ("config.json", "model.safetensors", "tokenizer.json")
NARROW = {"num_hidden_layers": 4, "hidden_size": 512, "intermediate_size": 1024, "num_attention_heads": 8}
QWEN3_30B = {"hidden_size": 2048, "num_attention_heads": 32, "num_key_value_heads": 4, "head_dim": 128}
QWEN3_30B |= {"num_experts": 128, "num_experts_per_tok": 8, "moe_intermediate_size": 768, "vocab_size": 32000}
# Hidden size, inner size and heads.
LLAMA3 = {"llama8b": (4096, 14336, 32), "llama70b": (8192, 28672, 64)}
MODELS = {
    "window-64": (None, AutoConfig.for_model("mistral", sliding_window=64, **NARROW)),
    "no-window": (None, AutoConfig.for_model("mistral", sliding_window=None, **NARROW)),
    "gpt2": ("openai-community/gpt2", GPT2Config()),
    "smollm2": ("HuggingFaceTB/SmolLM2-135M-Instruct", SMOLLM2),
    "qwen3.5": (None, AutoConfig.for_model(**PUBLISHED["Qwen/Qwen3.5-0.8B"]["text_config"])),
    **{
        f"moe-{layers}": (None, AutoConfig.for_model("qwen3_moe", num_hidden_layers=layers, **QWEN3_30B))
        for layers in (1, 2, 3)
    },
    # LlamaConfig's defaults are Llama-2-7B's sizes.
    "llama7b-2": (None, LlamaConfig(num_hidden_layers=2)),
    "llama7b-6": (None, LlamaConfig(num_hidden_layers=6)),
    # A 70B model's 80 × 64 heads with next to no weights: all its time goes into the statistics.
    "many-heads": (
        None,
        LlamaConfig(num_hidden_layers=80, num_attention_heads=64, hidden_size=256, intermediate_size=64),
    ),
}


@functools.cache
def random_weights(shape):
    values = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
    return (0.02 * values + (len(shape) == 1)).astype(np.float16)


@functools.cache
def random_blocks(outputs, inputs, kind):
    """Random codes under scales that keep the activations finite."""
    elements, size = gguf.GGML_QUANT_SIZES[kind]
    blocks = np.random.default_rng(0).integers(0, 256, (outputs, inputs // elements, size), np.uint8)
    if kind == gguf.GGMLQuantizationType.Q4_K:
        blocks[..., :4] = np.float16([1e-4, 7.5e-4]).view(np.uint8)
    else:
        blocks[..., -2:] = np.float16([1.5e-5]).view(np.uint8)
    return blocks.reshape(outputs, -1)


def write_llama3(path, layers, hidden, inner, heads):
    """Llama 3's layers in Q4_K_M's types, with a small vocabulary. A run reads few of its rows."""
    keys, vocabulary = 1024, 32000
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(layers)
    writer.add_context_length(8192)
    writer.add_embedding_length(hidden)
    writer.add_feed_forward_length(inner)
    writer.add_head_count(heads)
    writer.add_head_count_kv(8)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_rope_freq_base(500000)
    writer.add_tokenizer_model("none")
    writer.add_vocab_size(vocabulary)
    shapes = {"attn_q": (hidden, hidden), "attn_k": (keys, hidden), "attn_v": (keys, hidden)}
    shapes |= {"attn_output": (hidden, hidden), "ffn_gate": (inner, hidden), "ffn_up": (inner, hidden)}
    shapes |= {"ffn_down": (hidden, inner), "attn_norm": None, "ffn_norm": None}
    tensors = {f"blk.{layer}.{name}": shape for layer in range(layers) for name, shape in shapes.items()}
    for name, shape in ({"token_embd": (vocabulary, hidden), "output_norm": None} | tensors).items():
        kind = gguf.GGMLQuantizationType["Q6_K" if name.endswith(("attn_v", "ffn_down")) else "Q4_K"]
        if shape:
            writer.add_tensor(f"{name}.weight", random_blocks(*shape, kind), raw_dtype=kind)
        else:
            writer.add_tensor(f"{name}.weight", np.ones(hidden, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()


def main(name, folder):
    folder.mkdir(parents=True)
    kind, _, layers = name.partition("-")
    if kind in LLAMA3:
        write_llama3(folder / "model.gguf", int(layers), *LLAMA3[kind])
        return
    source, config = MODELS[name]
    if source:
        try:
            files = [Path(hf_hub_download(source, file)) for file in FILES]
        except OSError:
            print(f"{source} cannot be downloaded, so its shape gets random weights.", file=sys.stderr)
        else:
            for file in files:
                (folder / file.name).symlink_to(file)
            return
    with torch.device("meta"):
        tensors = AutoModel.from_config(config).state_dict()
    config.save_pretrained(folder)
    weights = {key: random_weights(tuple(tensor.shape)) for key, tensor in tensors.items()}
    save_file(weights, folder / "model.safetensors", {"format": "pt"})


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
