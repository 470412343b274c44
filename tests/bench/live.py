"""live.py measure|attentions MODEL --token-ids FILE: the time and extra memory of one look."""

import json
import re
import sys
import time
from pathlib import Path

import gamma_atlas as ga
import numpy as np
import torch
from transformers import AutoModel


def gigabytes(key):
    return int(re.search(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024e-9


@torch.no_grad()
def main(way, folder, ids):
    model = AutoModel.from_pretrained(
        folder, dtype=torch.float32, attn_implementation="sdpa" if way == "measure" else "eager"
    )

    def look(ids):
        return (
            ga.measure(model, ids)
            if way == "measure"
            else model(ids, output_attentions=True, use_cache=False)
        )

    look(ids[:, :64])
    Path("/proc/self/clear_refs").write_text("5")  # the peak starts afresh
    before, start = gigabytes("VmRSS"), time.perf_counter()
    look(ids)
    print(
        json.dumps(
            {"seconds": {"measure": time.perf_counter() - start}, "extra": gigabytes("VmHWM") - before}
        )
    )


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], torch.tensor(np.loadtxt(sys.argv[4], int, ndmin=2)))
