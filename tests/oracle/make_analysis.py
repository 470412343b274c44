"""Runs the reference script on made-up attention, and writes the same curves as profile files.

So the analysis is checked without our engine, and the reader against a file that Python wrote.
"""

import json
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import attention_reference as reference
import numpy as np
import torch
from safetensors.numpy import save_file

LAYERS, HEADS, SEQUENCES, LENGTH, WIDTH = 3, 3, 10, 300, 31
STUDENT_T = 2.262157  # 97.5%, with nine degrees of freedom
CASES = {
    "causal": ("llama", [0, 0, 0]),
    "mixed": ("gemma2", [60, 0, 60]),
    "windowed": ("mistral", [110, 110, 110]),
    "encoder": ("bert", [0, 0, 0]),
}


class MadeUpModel:
    """Noisy power laws whose exponents vary by sequence. The last head decays exponentially to nothing."""

    def __init__(self, model_type, windows):
        self.windows = windows
        self.config = SimpleNamespace(
            model_type=model_type,
            num_hidden_layers=LAYERS,
            sliding_window=max(windows),
            layer_types=["sliding_attention" if window else "full_attention" for window in windows],
        )

    def __call__(self, ids, **_):
        generator = torch.Generator().manual_seed(int(ids[0, 0]))
        offset = torch.arange(LENGTH)[:, None] - torch.arange(LENGTH)
        layers = []
        for window in self.windows:
            exponents = torch.linspace(0.5, 1.5, HEADS) + 0.2 * torch.randn(HEADS, generator=generator)
            scores = -exponents[:, None, None] * torch.log1p(offset.abs())
            scores[-1] = -0.7 * offset.abs()
            scores += torch.randn(scores.shape, generator=generator)
            scores[:, :, 0] += 2
            if self.config.model_type not in reference.ENCODERS:
                scores[:, (offset < 0) | (offset >= (window or LENGTH))] = -torch.inf
            layers.append(scores.softmax(-1)[None])
        return SimpleNamespace(attentions=layers)


def binned(curves):
    bins = np.floor(4 * np.log2(np.arange(1, curves.shape[-1]))).astype(int)
    sums = curves[..., 1:] @ np.eye(bins[-1] + 1)[bins]
    return sums / np.maximum(np.bincount(bins), 1)


def anchored(model, sequence, distances):
    keys = np.arange(WIDTH) + reference.ANCHOR_KEY - WIDTH // 2
    weights = torch.cat(model(sequence[None]).attentions).numpy()
    return weights[:, :, keys + distances[:, None], keys].mean(-1)


def interval(per_sequence, fit):
    """The jackknife done the plain way."""
    gammas = [fit(np.delete(per_sequence, left, 0).mean(0))["gamma"] for left in range(SEQUENCES)]
    reach = STUDENT_T * np.sqrt((SEQUENCES - 1) * np.var(gammas))
    gamma = fit(per_sequence.mean(0))["gamma"]
    return [gamma - reach, gamma + reach]


def metadata(model_type, windows):
    texts = dict.fromkeys(["source", "revision", "commit", "config", "rotary_scaling"], "")
    sizes = dict.fromkeys(["head_size", "hidden_size", "vocabulary", "experts", "parameters"], 0)
    model = {"name": model_type, "type": model_type, "layers": LAYERS, "heads": HEADS, "kv_heads": HEADS}
    model |= {"encoder": model_type in reference.ENCODERS, "windows": windows, "context_limit": LENGTH}
    model |= {"position": "learned", "theta": None, "rotary_fraction": 0}
    shape = {"length": LENGTH, "sequences": SEQUENCES}
    run = {"anchor_width": WIDTH, "theta_scale": 1, "load_seconds": 0, "measure_seconds": 0}
    return {
        "format": 1,
        "model": model | texts | sizes,
        "input": shape | {"kind": "token-ids", "description": "", "seed": 0, "digest": ""},
        "run": run | dict.fromkeys(["device", "precision", "program_version", "created"], ""),
        "notes": [],
        "label": "",
        "annotation": "",
        "fit_range": None,
    }


def write_case(stem, model_type, windows):
    model = MadeUpModel(model_type, windows)
    ids = torch.arange(SEQUENCES)[:, None].repeat(1, LENGTH)
    result, pairs = reference.measure(model, ids, WIDTH, False)
    each = np.stack([reference.measure(model, row[None], WIDTH, True)[1] for row in ids], axis=2)
    distances = np.array(result["anchored"]["distances"] if result["anchored"] else [], dtype=int)
    anchors = np.stack([anchored(model, row, distances) for row in ids], axis=2)

    low, high = result["pairs"]["range"]
    result["pairs"]["ci"] = interval(each.mean((0, 1)), lambda curve: reference.binned_fit(curve, low, high))
    result["heads"][HEADS]["ci"] = interval(each[1, 0], lambda curve: reference.binned_fit(curve, low, high))
    if result["anchored"]:
        mean = anchors.mean((0, 1))
        result["anchored"]["ci"] = interval(mean, lambda curve: reference.anchored_fit(distances, curve))
    every = np.arange(11, 51)
    for head in result["heads"]:
        at = head["layer"], head["head"]
        head["anchored_gamma"] = reference.anchored_fit(distances, anchors[at].mean(0))["gamma"]
        head["gamma_11_50"] = reference.binned_fit(pairs[at], 11, 50)["gamma"]
        head["every_11_50"] = reference.line_fit(np.log(every), np.log(pairs[at][every]))["gamma"]
    stem.with_suffix(".json").write_text(json.dumps(result))

    tensors = {
        "pairs": pairs,
        "binned": binned(each),
        "anchored": anchors,
        "sequence_pairs": each.mean((0, 1)),
    }
    for name in ("sink_mass", "entropy", "peak_distance"):
        tensors[name] = np.reshape([head[name] for head in result["heads"]], (LAYERS, HEADS))
    tensors = {name: np.ascontiguousarray(values, dtype=np.float32) for name, values in tensors.items()}
    tensors |= {"token_ids": ids.numpy().astype(np.int32), "anchored_distances": distances.astype(np.int32)}
    save_file(
        tensors, stem.with_suffix(".safetensors"), {"gamma_atlas": json.dumps(metadata(model_type, windows))}
    )


def main(out):
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    torch.set_num_threads(1)
    for name, (model_type, windows) in CASES.items():
        write_case(out / name, model_type, windows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
