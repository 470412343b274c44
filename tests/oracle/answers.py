"""Writes what the reference script says about a model, where tests/support/parity.cpp reads it."""

import json

import numpy as np
import torch
from attention_reference import ENCODERS, further_sinks, measure
from safetensors.numpy import save_file


def write_ids(folder, ids):
    np.savetxt(folder / "ids.txt", ids.numpy(), fmt="%d")


@torch.inference_mode()
def peak_bounds(model, ids):
    """Each head's least and greatest peak_distance, if keys within 1e-4 of the strongest count as tied."""
    encoder = model.config.model_type in ENCODERS
    end = ids.shape[1] - encoder
    positions = torch.arange(end - 1)
    distances = (positions[:, None] - positions).abs()
    for weights in model(ids, output_attentions=True).attentions:
        kept = torch.stack([w * ~further_sinks(w, end, encoder) for w in weights])
        inner = kept[:, :, 1:end, 1:end].transpose(0, 1)
        tied = inner >= inner.amax(-1, keepdim=True) * (1 - 1e-4)
        ends = distances.where(tied, end).amin(-1), distances.where(tied, 0).amax(-1)
        ends = [rows * (inner.amax(-1) > 0) for rows in ends]
        yield from zip(*(rows.flatten(1).median(1).values.tolist() for rows in ends), strict=True)


def write_answers(folder, model, ids):
    result, curves = measure(model, ids, width=31, curves_only=False)
    for head, (low, high) in zip(result["heads"], peak_bounds(model, ids), strict=True):
        assert low <= head["peak_distance"] <= high
        if low < high:
            head["peak_distance"] = {"low": low, "high": high}
    (folder / "reference.json").write_text(json.dumps(result))
    (folder / "curves.bin").write_bytes(curves.astype("<f4").tobytes())


def write_tensors(path, tensors):
    save_file({name: np.ascontiguousarray(tensor.numpy()) for name, tensor in tensors.items()}, path)
