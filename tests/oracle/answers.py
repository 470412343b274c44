"""Writes what the reference script says about a model, where tests/support/parity.cpp reads it."""

import json

import numpy as np
from attention_reference import measure
from safetensors.numpy import save_file


def write_ids(folder, ids):
    np.savetxt(folder / "ids.txt", ids.numpy(), fmt="%d")


def write_answers(folder, model, ids):
    result, curves = measure(model, ids, width=31, curves_only=False)
    (folder / "reference.json").write_text(json.dumps(result))
    (folder / "curves.bin").write_bytes(curves.astype("<f4").tobytes())


def write_tensors(path, tensors):
    save_file({name: np.ascontiguousarray(tensor.numpy()) for name, tensor in tensors.items()}, path)
