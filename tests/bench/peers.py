"""peers.py sdpa|llama.cpp MODEL --token-ids FILE: times a forward pass that computes no statistics.

Loading is left out, which favours the peer. llama.cpp is run at each of its usual precisions, with flash
attention and without, and the best counts. It needs llama-cpp-python, built from source on this machine.
"""

import importlib.util
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import torch
from transformers import AutoModel, AutoModelForCausalLM

sys.path.append(str(Path(__file__).parents[1] / "oracle"))
THREADS = int(os.environ["OMP_NUM_THREADS"])


def seconds_of(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def sdpa(folder, ids):
    model = AutoModel.from_pretrained(folder, attn_implementation="sdpa", dtype=torch.float32)

    @torch.inference_mode()
    def run(sequence):
        model(torch.tensor([sequence]), use_cache=False)

    run(ids[0][:64])
    return {"seconds": {"measure": sum(seconds_of(run, sequence) for sequence in ids)}}


def llama(folder, ids):
    if not importlib.util.find_spec("llama_cpp"):
        return {"seconds": {}}
    from gguf_writing import write_gguf
    from llama_cpp import Llama

    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    write_gguf(folder.parent / "F16.gguf", model, kind="MOSTLY_F16")
    for kind in ("Q8_0", "Q4_0"):
        subprocess.run(
            ["llama-quantize", "F16.gguf", f"{kind}.gguf", kind],
            cwd=folder.parent,
            check=True,
            capture_output=True,
        )

    def time_of(setting, sequences):
        sizes = {
            "n_ctx": len(ids[0]),
            "n_batch": len(ids[0]),
            "n_threads": THREADS,
            "n_threads_batch": THREADS,
        }
        runner = Llama(
            str(folder.parent / f"{setting[0]}.gguf"), flash_attn=setting[1], verbose=False, **sizes
        )
        runner.eval(ids[0][:64])
        return sum(runner.reset() or seconds_of(runner.eval, sequence) for sequence in sequences)

    settings = [(kind, flash) for kind in ("F16", "Q8_0", "Q4_0") for flash in (True, False)]
    best = min(settings, key=lambda setting: time_of(setting, ids[:1]))
    return {
        "seconds": {"measure": time_of(best, ids)},
        "setting": best[0] + " with flash attention" * best[1],
    }


if __name__ == "__main__":
    lines = Path(sys.argv[4]).read_text().splitlines()
    run = {"sdpa": sdpa, "llama.cpp": llama}[sys.argv[1]]
    print(json.dumps(run(Path(sys.argv[2]), [[int(word) for word in line.split()] for line in lines])))
