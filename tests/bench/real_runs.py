"""The benchmark's parts that need real weights and text, which they download."""

import json
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PAIRS = ("q8_0/q8_0", "q8_0/q4_0", "q4_0/q8_0", "q4_0/q4_0")


def context(bench):
    program = bench.programs / "gamma-atlas"
    profile = min(bench.measure(program, "profile", MODEL).seconds for _ in range(2))
    for seed in ("0", "1"):
        fresh = {"XDG_CACHE_HOME": str(bench.folder / "memo"), "HF_HUB_CACHE": str(hub_cache(bench))}
        run = bench.measure(program, "context", MODEL, "--seed", seed, "--json", **fresh)
        result = json.loads(run.out)
        yield (
            f"context, seed {seed}: {run.seconds / profile:.1f}× a profile's {profile:.1f} s, "
            f"{run.peak:.2f} GB; look-up to {result['lookup_length']}, copying to {result['copy_length']}"
        )


def hub_cache(bench):
    script = "from huggingface_hub.constants import HF_HUB_CACHE; print(HF_HUB_CACHE)"
    return bench.measure(sys.executable, "-c", script).out.decode().strip()


def cache(bench):
    gguf = bench.folder / "F16.gguf"
    script = (
        "import sys, pathlib, gguf_writing, huggingface_hub as hub;"
        "folder = hub.snapshot_download(sys.argv[1], allow_patterns=['*.json', 'model.safetensors']);"
        "gguf_writing.convert(pathlib.Path(folder), pathlib.Path(sys.argv[2]), kind='MOSTLY_F16')"
    )
    bench.measure(sys.executable, "-c", script, MODEL, gguf, PYTHONPATH=str(ROOT / "tests/oracle"))
    text = ROOT / "data/documents/01-story-ferry.txt"
    seconds = {"ours": 0.0, "theirs": 0.0}

    def ours(types, *flags):
        shape = ("--text", text, "--length", "1024", "--sequences", "2", "--types", ",".join(types))
        run = bench.measure(bench.programs / "gamma-atlas", "cache", gguf, *shape, *flags, "--json")
        seconds["ours"] += run.seconds
        return json.loads(run.out)["types"][1:]

    def theirs(*flags, **variables):
        command = [
            "llama-perplexity",
            "-m",
            gguf,
            "-f",
            text,
            "-c",
            "1024",
            "-b",
            "1024",
            "--chunks",
            "2",
            "-v",
        ]
        command += ["-t", bench.environment["OMP_NUM_THREADS"], "-fa", "on"]
        command += ["--kl-divergence-base", bench.folder / "logits", *flags]
        start = time.perf_counter()
        done = subprocess.run(command, env=bench.environment | variables, check=True, capture_output=True)
        seconds["theirs"] += time.perf_counter() - start
        return (done.stdout + done.stderr).decode(errors="replace")

    theirs()
    for types, flags in ((PAIRS, ()), (PAIRS[-1:], ("--no-rotation",))):
        for row in ours(types, *flags):
            kinds = ("-ctk", row["keys"], "-ctv", row["values"])
            log = theirs("--kl-divergence", *kinds, LLAMA_ATTN_ROT_DISABLE=str(len(flags)))
            divergence = float(re.search(r"Mean\s+KLD:\s*([\d.]+)", log)[1])
            size = re.search(r"llama_kv_cache: size =\s*([\d.]+)", log)[1]
            yield (
                f"{row['keys']}/{row['values']} {' '.join(flags)}: KL {row['kl']:.5f} against llama.cpp's "
                f"{divergence:.5f}; {row['bytes'] / 2**20:.2f} MiB against {size}"
            )
        yield f"{seconds['ours'] / seconds['theirs']:.2f}× llama-perplexity's {seconds['theirs']:.0f} s"


def examples(bench):
    program = bench.programs / "gamma-atlas"
    for model in ("openai-community/gpt2", MODEL):
        turns = [
            [bench.measure(program, "profile", model, *flags).seconds for flags in ((), ("--curves-only",))]
            for _ in range(5)
        ]
        ratio = statistics.median(whole / bare for whole, bare in turns)
        yield f"{model}: with examples and roles {ratio:.3f}× the {min(bare for _, bare in turns):.1f} s"


def diff(bench):
    program, base = bench.programs / "gamma-atlas", ROOT / "build/oracle/real/distilgpt2"
    if not (base / "lora").exists():
        yield "diff: not timed, as the tests have not made their LoRA of distilgpt2"
        return
    commands = (("diff", base, base / "lora", "--base", base), ("profile", base))
    turns = [[bench.measure(program, *command) for command in commands] for _ in range(3)]
    ratio = statistics.median(both.seconds / one.seconds for both, one in turns)
    yield f"a LoRA's diff: {ratio:.2f}× a profile's {turns[0][1].seconds:.1f} s, {turns[0][0].peak:.2f} GB"
