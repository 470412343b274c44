"""Seeds for GGUF, quantised weights, adapters, Ollama's store, data sets and chat templates."""

import gzip
import json
import lzma
import sys
import tempfile
from pathlib import Path

import numpy  # noqa: F401  (it loads the C++ library that torch needs, before pyarrow loads an older one)
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from safetensors.torch import save

sys.path.insert(0, str(Path(__file__).parents[1] / "oracle"))
import data_cases
import gguf_cases
import gguf_writing
import quantised_cases
from llama_source import gguf
from random_models import random_model

SEPARATOR = b"\n@@@@\n"
TINY = {
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "hidden_size": 8,
    "vocab_size": 8,
    "pad_token_id": 0,
}
GEMMA4 = {"vocab_size_per_layer_input": 8, "global_head_dim": 8}
MAMBA = {"mamba_num_heads": 2, "mamba_head_dim": 32, "ssm_state_size": 2}
# What some families need beyond TINY, to stay small and keep each kind of layer.
OWN_SIZES = {
    "gemma4_text": GEMMA4
    | {"num_hidden_layers": 4, "layer_types": ["sliding_attention", "full_attention"] * 2}
    | {"num_kv_shared_layers": 2, "hidden_size_per_layer_input": 2},
    "gemma4_text experts": GEMMA4 | {"num_hidden_layers": 2, "num_experts": 2, "top_k_experts": 2},
    "nemotron_h": MAMBA | {"hybrid_override_pattern": "M*-"},
    "nemotron_h experts": MAMBA | {"hybrid_override_pattern": "M*E", "moe_latent_size": 4},
    "llama4_text pattern": {"no_rope_layers": [1]},
    **{name: {"num_decoder_layers": 1} for name in ("t5", "t5 gated")},
    "phi3 longrope": {"partial_rotary_factor": 0.5}
    | {"rope_scaling": {"type": "longrope", "short_factor": [1.0], "long_factor": [2.0]}},
}


def gguf_seeds(oracle):
    yield (oracle / "stored/gguf/types.gguf").read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "seed.gguf"
        for kind in ("gpt2", "llama", "bert", "t5"):
            writer = gguf.GGUFWriter(path, "llama")
            writer.add_tokenizer_model(kind)
            writer.add_token_list(["<s>", "t", "h", "e", "th", "the", "▁", "Ġ", "<0x0A>", "[UNK]"])
            writer.add_token_types([3, 1, 1, 1, 1, 4, 1, 1, 6, 2])
            writer.add_token_merges(["t h", "th e"])
            writer.add_precompiled_charsmap(b"\x08\0\0\0" + b"\0\4\0\0" * 2 + b"a\0")
            writer.add_bos_token_id(0)
            gguf_writing.finish(writer)
            yield path.read_bytes()
        for name, settings in gguf_cases.family_settings():
            small = {
                key: 4 for key in settings if key.endswith(("intermediate_size", "head_dim", "hidden_dim"))
            }
            small |= {"max_position_embeddings": 128} | (
                {"num_key_value_heads": 2} if "gpt" not in name else {}
            )
            sizes = {key: value for key, value in settings.items() if not key.startswith(("n_", "dim"))}
            with torch.no_grad():
                gguf_cases.write_family(
                    path, name, random_model(sizes | small | TINY | OWN_SIZES.get(name, {}))
                )
            yield path.read_bytes()


def weights_seeds(_):
    def folder(config, tensors, *more):
        packed = save({name: tensor.contiguous().clone() for name, tensor in tensors.items()})
        return SEPARATOR.join([json.dumps(config).encode(), packed, *more])

    for _, _, (settings, pack) in quantised_cases.cases():
        tensors, _ = pack(torch.randn(32, 64) * 0.1)
        yield folder(
            {"quantization_config": settings}, {f"m.{name}": tensor for name, tensor in tensors.items()}
        )
    blocks = {"e_blocks": torch.ones(2, 3, 1, 16).byte(), "e_scales": torch.ones(2, 3, 1).byte()}
    yield folder({"quantization_config": {"quant_method": "mxfp4"}}, blocks)

    base = {
        "wte.weight": torch.ones(8, 8),
        "h.0.attn.c_proj.weight": torch.ones(8, 8),
        "h.0.attn.c_proj.bias": torch.ones(8),
    }
    parts = {
        "lora_A.weight": (2, 8),
        "lora_B.weight": (8, 2),
        "lora_B.bias": (8,),
        "lora_magnitude_vector": (8,),
    }
    adapter = save(
        {f"transformer.h.0.attn.c_proj.{part}": torch.ones(shape) for part, shape in parts.items()}
    )
    options = {
        "peft_type": "LORA",
        "r": 4,
        "use_dora": True,
        "rank_pattern": {"c_.*": 2},
        "layers_to_transform": [0],
    }
    yield folder({"model_type": "gpt2"} | TINY, base, json.dumps(options).encode(), adapter)


def store_seeds(_):
    layers = [
        {"mediaType": f"application/vnd.ollama.image.{kind}", "digest": "sha256:" + "a" * 64}
        for kind in ("model", "adapter")
    ]
    yield json.dumps({"layers": layers}).encode()


def data_seeds(_):
    sets = [
        data_cases.CONVERSATIONS[:2],
        [{"text": "é", "meta": {"page": "a"}}] * 2,
        [{"instruction": "a", "input": "b", "output": "c"}],
    ]
    for records in sets:
        lines = "".join(json.dumps(record) + "\n" for record in records).encode()
        table = pa.BufferOutputStream()
        pq.write_table(pa.Table.from_pylist(records), table, compression="none")
        forms = [
            lines,
            json.dumps(records).encode(),
            json.dumps({"data": records}).encode(),
            gzip.compress(lines),
        ]
        for form in [
            *forms,
            lzma.compress(lines),
            pa.compress(lines, "zstd", asbytes=True),
            table.getvalue().to_pybytes(),
        ]:
            yield from (bytes([choice]) + form for choice in range(4))
        columns = pa.Table.from_pylist(records)
        for start in (pa.ipc.new_stream, pa.ipc.new_file):
            with start(table := pa.BufferOutputStream(), columns.schema) as writer:
                writer.write_table(columns)
            yield b"\0" + table.getvalue().to_pybytes()
        rows = [["A title"], [*records[0]], *([*map(json.dumps, record.values())] for record in records)]
        yield b"\4" + data_cases.table_of(rows).encode()
        yield b"\5" + data_cases.table_of(rows, delimiter="\t").encode()


def template_seeds(_):
    return (template.encode() for template in data_cases.TEMPLATES)
