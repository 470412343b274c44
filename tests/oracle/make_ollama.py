"""Has Ollama itself convert small models into a store, with transformers' answers on each."""

import contextlib
import copy
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import torch
import transformers
from family_cases import MINISTRAL3, bare
from gguf_cases import GEMMA, SETTINGS
from gguf_writing import save_as_published
from make_families import WRAPPERS
from quantised_cases import with_mxfp4
from random_models import random_model, write_expected
from safetensors.torch import save_file
from trainer_cases import TOWERS

OLLAMA = Path(sys.prefix) / "bin" / "ollama"
THETA = {"rope_theta": 500.0}


def family(name, **more):
    return bare(name.split()[0]) | SETTINGS.get(name, {}) | more


def tower(name, **more):
    return WRAPPERS[name.split()[0]] | {"text_config": family(name, **more)}


CASES = {
    "llama": family("llama", attention_bias=False),
    "llama3": family("llama llama3"),
    "mixtral": family("mixtral", **THETA),
    "gemma": family("gemma"),
    "gemma2": family("gemma2"),
    "gemma3": bare("gemma3_text")
    | GEMMA
    | {"max_position_embeddings": 131072, "rope_scaling": {"rope_type": "linear", "factor": 8.0}},
    "gemma4": tower("gemma4_text"),
    "gemma4-experts": tower("gemma4_text experts"),
    "phi3": family("phi3", rope_theta=10000.0),
    "phi3-long": family("phi3 longrope", partial_rotary_factor=1.0, hidden_size=48),
    "qwen2": family("qwen2", **THETA),
    "qwen25vl": TOWERS["qwen2_5_vl"],
    "qwen3vl": TOWERS["qwen3_vl"],
    "qwen3next": family("qwen3_next"),
    "qwen35": tower("qwen3_5_text"),
    "qwen35moe": tower("qwen3_5_moe_text"),
    "olmo3": family("olmo3", rope_theta=500000.0),
    "gptoss": family("gpt_oss", intermediate_size=64),
    "ministral3": bare("ministral3") | MINISTRAL3,
    "mistral3": tower("ministral3"),
    "llama4": tower("llama4_text", attention_chunk_size=50, **THETA),
    "deepseek2": family("deepseek_v3", n_group=1, topk_group=1),
    "lfm2": family("lfm2"),
    "nemotron": family("nemotron_h experts", num_hidden_layers=7),
    "bert": family("bert"),
}


# Keys of the published configs, which Ollama needs.
PUBLISHED = {
    "gptoss": {"experts_per_token": 2, "initial_context_length": 64, "rope_theta": 150000.0},
    "qwen25vl": {"rope_theta": 1e6, "rms_norm_eps": 1e-5},
    "qwen3vl": {"rope_theta": 500000.0},
}
BESIDE = {"qwen3vl": {"preprocessor_config.json": "{}"}, "bert": {"modules.json": "[]"}}


@contextlib.contextmanager
def server(store):
    """Gives the variables that lead to a server of our own, on the loopback address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = probe.getsockname()
    with tempfile.TemporaryDirectory() as home:
        variables = {"HOME": home, "OLLAMA_MODELS": store, "OLLAMA_NO_CLOUD": "1", "PATH": os.environ["PATH"]}
        variables["OLLAMA_HOST"] = f"{address[0]}:{address[1]}"
        with subprocess.Popen(
            [OLLAMA, "serve"], env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            try:
                while (
                    process.poll() is None
                    and subprocess.run(
                        [OLLAMA, "list"], env=variables, capture_output=True, check=False
                    ).returncode
                ):
                    time.sleep(0.1)
                yield variables
            finally:
                process.terminate()


def write_case(out, name, variables):
    settings = copy.deepcopy(CASES[name])
    model = random_model(settings)
    for tensor in model.state_dict().values():  # Ollama stores 16 bits
        tensor.copy_(tensor.bfloat16())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        published = settings.get("text_config", settings) | PUBLISHED.get(name, {})
        save_as_published(folder, model.base_model if name == "bert" else model, published)
        if name == "qwen25vl":  # its published config is flat
            config = json.loads((folder / "config.json").read_text())
            (folder / "config.json").write_text(json.dumps(config["text_config"] | config))
        if name == "gptoss":
            save_file(
                {key: value.contiguous() for key, value in with_mxfp4(model).items()},
                folder / "model.safetensors",
            )
        for file, text in BESIDE.get(name, {}).items():
            (folder / file).write_text(text)
        (folder / "Modelfile").write_text("FROM .")
        made = subprocess.run(
            [OLLAMA, "create", name], cwd=folder, env=variables, capture_output=True, check=False
        )
        assert made.returncode == 0, made.stderr[-200:]
    write_expected(out / "answers" / name, model)


@torch.no_grad()
def main(out):
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    shutil.rmtree(out, ignore_errors=True)
    with server(out / "store") as variables:
        for name in CASES:
            write_case(out, name, variables)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
