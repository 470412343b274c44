"""Loads exported plans by the rules of the programs that they are for, and prints the loss under each.

Its argument is a JSON list of [format, export, model folder].
The loss is on the later half of the model's ids.txt.
"""

import json
import math
import sys
from pathlib import Path

import numpy as np
import torch
import transformers
from head_cases import loss_under
from transformers import AutoConfig, AutoModelForCausalLM


def duo(folder, length):
    """DuoAttention breaks ties with noise, and streams the heads below the quantile that it is given."""
    scores = np.loadtxt(folder / "full_attention_heads.tsv", delimiter="\t").clip(0, 1)
    scores += np.random.default_rng(1).uniform(0, 1e-6, scores.shape)
    sizes = json.loads((folder / "config.json").read_text())
    full = scores >= np.quantile(scores, sizes["sparsity"])
    return np.where(full, length, sizes["recent_size"] + 1).tolist(), sizes["sink_size"]


def moa(file, length):
    """A span is at most the length, at least two blocks, a whole number of them, and has one of sinks."""
    rules = json.loads(file.read_text())
    spans = (np.array(rules["alphas"]) + np.array(rules["betas"]) * length).astype(int).clip(max=length)
    assert all(len(set(layer)) <= 2 for layer in spans)
    return [[64 * math.ceil(max(span, 128) / 64) - 64 for span in layer] for layer in spans], 64, 64


@torch.no_grad()
def loss_of(kind, export, folder):
    ids = torch.tensor(np.loadtxt(folder / "ids.txt", dtype=np.int64))
    ids = ids[len(ids) // 2 :]
    config = AutoConfig.from_pretrained(export if kind == "layers" else folder)
    if kind == "layers" and config.model_type == "llama":
        # Ministral is a Llama that follows layer_types, as vLLM's Llama does.
        settings = json.loads(export.read_text())
        config = AutoConfig.for_model(**settings | {"model_type": "ministral"})
    model = AutoModelForCausalLM.from_pretrained(folder, config=config, attn_implementation="eager").eval()
    if kind == "layers":
        return model(ids, labels=ids).loss.item()
    return loss_under(model, ids, *{"duo": duo, "moa": moa}[kind](export, ids.shape[1]))


if __name__ == "__main__":
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(1)
    cases = json.loads(sys.argv[1])
    print(json.dumps([loss_of(kind, Path(export), Path(folder)) for kind, export, folder in cases]))
