"""Writes checkpoints as PyTorch saves them, each beside the values that PyTorch sees in it."""

import collections
import json
import shutil
import sys
import zipfile
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import GPT2Config, GPT2LMHeadModel


def typed_tensors():
    every_pattern = torch.arange(-32768, 32768, dtype=torch.int32).to(torch.int16)
    return {
        "fp64": torch.randn(3, 4100, dtype=torch.float64),
        "fp32": torch.randn(5, 7),
        "fp16": torch.randn(9, 11).half(),
        "bf16": torch.randn(2, 3, 4).bfloat16(),
        "every_fp16": every_pattern.clone().view(torch.float16),
        "every_bf16": every_pattern.clone().view(torch.bfloat16),
        "scalar": torch.tensor(-1e4),
        "empty": torch.zeros(0, 3),
        "mask": torch.ones(2, 2, dtype=torch.bool),
        "position_ids": torch.arange(6).expand(1, -1),
        "名前": torch.randn(2),
    }


def views():
    base = torch.randn(300, 400)
    return {
        "base": base,
        "tied": base,
        "transposed": base.T,
        "rows": base[17:40],
        "columns": base[:, 5:300:7],
        "column": base[:, 3],
        "permuted": torch.randn(4, 50, 6, 70).half().permute(2, 0, 3, 1),
        "expanded": torch.randn(1, 5).bfloat16().expand(4, 5),
        "parameter": torch.nn.Parameter(torch.randn(3, 3)),
    }


def start(folder, tensors):
    folder.mkdir(parents=True)
    floats = {k: v.detach().float().contiguous().clone() for k, v in tensors.items() if v.is_floating_point()}
    save_file(floats, folder / "expected")
    return folder


def save_sharded(folder, tensors, stem, extension, save):
    weight_map = {}
    for part in range(3):
        shard = f"{stem}-0000{part + 1}-of-00003.{extension}"
        names = list(tensors)[part::3]
        save({name: tensors[name] for name in names}, folder / shard)
        weight_map.update(dict.fromkeys(names, shard))
    index = {"metadata": {"total_size": 0}, "weight_map": weight_map}
    (folder / f"{stem}.{extension}.index.json").write_text(json.dumps(index))


def repack(source, target, compression):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", compression) as new:
        for name in old.namelist():
            with new.open(name, "w", force_zip64=True) as entry:
                entry.write(old.read(name))


class Touch:
    """Creates a file if it is unpickled by a reader that runs what it is told to."""

    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return open, (self.path, "w")


def write_readable(out):
    plain = typed_tensors()
    both = collections.OrderedDict(plain | views())
    save_file(plain, start(out / "safetensors", plain) / "model.safetensors")
    save_sharded(start(out / "safetensors-sharded", plain), plain, "model", "safetensors", save_file)
    save_sharded(start(out / "zip-sharded", both), both, "pytorch_model", "bin", torch.save)
    config = GPT2Config(n_layer=1, n_head=2, n_embd=8, vocab_size=16, bos_token_id=0, eos_token_id=0)
    state = GPT2LMHeadModel(config).state_dict()
    for kind, zipped in (("zip", True), ("legacy", False)):
        for suffix, tensors, protocol in (
            ("", both, 2),
            ("-protocol-4", dict(both), 4),
            ("-model", state, 2),
        ):
            path = start(out / (kind + suffix), tensors) / "pytorch_model.bin"
            torch.save(tensors, path, pickle_protocol=protocol, _use_new_zipfile_serialization=zipped)
    repack(
        out / "zip/pytorch_model.bin", start(out / "zip64", both) / "pytorch_model.bin", zipfile.ZIP_STORED
    )


def write_refused(out):
    out.mkdir()
    weight = torch.arange(6.0).reshape(2, 3)
    for kind, zipped in (("zip", True), ("legacy", False)):
        for name, value in {
            "code": {"weight": weight, "trap": Touch(out / "touched")},
            "module": torch.nn.Linear(2, 2),
            "training": {"epoch": 3, "loss": 0.5, "model": {"weight": weight}},
            "repeated": {"weight": torch.zeros(1).expand(1 << 20, 1 << 20)},
            "small": collections.OrderedDict(weight=weight, transposed=weight.T, half=weight.half()),
        }.items():
            torch.save(value, out / f"{kind}-{name}.bin", _use_new_zipfile_serialization=zipped)
    repack(out / "zip-small.bin", out / "zip-deflated.bin", zipfile.ZIP_DEFLATED)


def main(out):
    shutil.rmtree(out, ignore_errors=True)
    torch.manual_seed(1)
    write_readable(out)
    write_refused(out / "odd")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
