"""Times gamma-atlas beside transformers and the machine's own product rate, with the same threads and tokens.

Run it as ./run bench, on a quiet machine. It imports nothing heavy, because a child's peak memory starts
from its parent's.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import namedtuple
from pathlib import Path

from large_models import experts, live, rounding, rounds, shifts
from real_runs import cache, context, diff, examples
from slow_hub import SlowHub

HERE = Path(__file__).parent
Run = namedtuple("Run", "out seconds cpu peak read")


class Bench:
    def __init__(self, programs, folder, threads):
        self.programs, self.folder = programs, folder
        self.environment = os.environ | {"OMP_NUM_THREADS": str(threads), "MKL_NUM_THREADS": str(threads)}

    def measure(self, *command, **variables):
        """What a command prints, its seconds by the clock and of CPU, and its GB of memory and of disk."""
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            start = time.perf_counter()
            process = subprocess.Popen(command, stdout=out, stderr=err, env=self.environment | variables)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            out.seek(0)
            err.seek(0)
            if process.returncode:
                sys.exit(f"{command} failed:\n{err.read().decode()}")
            cpu = usage.ru_utime + usage.ru_stime
            return Run(out.read(), seconds, cpu, usage.ru_maxrss * 1024 / 1e9, usage.ru_inblock * 512 / 1e9)

    def run(self, *command):
        """The JSON that a command prints, and its peak memory in GB."""
        run = self.measure(*command)
        return json.loads(run.out), run.peak

    def probe(self, *arguments):
        return self.run(self.programs / "bench-probe", *arguments)[0]

    def model(self, name):
        if not (self.folder / name).exists():
            subprocess.run([sys.executable, HERE / "models.py", name, self.folder / name], check=True)
            os.sync()  # or the new file is written out while it is timed
        return self.folder / name

    def profile(self, command, name, sequences, length, *flags):
        draw = random.Random(0)
        ids = self.folder / "ids.txt"
        lines = (" ".join(str(draw.randint(1000, 30000)) for _ in range(length)) for _ in range(sequences))
        ids.write_text("\n".join(lines))
        result, peak = self.run(*command, self.model(name), "--token-ids", ids, *flags)
        return result | {"time": sum(result["seconds"].values()), "peak": peak}

    def ours(self, *case):
        return self.profile([self.programs / "gamma-atlas", "profile"], *case, "--json", "--device", "cpu")

    def steady(self, *case):
        """The median of three of ours. A first run also hashes the model, and may find it on the disk."""
        return sorted((self.ours(*case) for _ in range(3)), key=lambda run: run["time"])[1]

    def baseline(self, *case):
        script = HERE.parent / "oracle" / "attention_reference.py"
        return self.profile([sys.executable, script], *case, "--curves-only")

    def peer(self, name, *case):
        return self.profile([sys.executable, HERE / "peers.py", name], *case)

    def flops(self, name, sequences, length):
        return self.probe("flops", self.model(name), str(sequences), str(length))

    def rate(self, result, *case):
        return self.flops(*case) / result["time"]


def speed(bench):
    for case in (("gpt2", 8, 1024), ("smollm2", 4, 2048)):
        bench.model(case[0])
        before = bench.probe("rate")
        ours = bench.steady(*case)
        machine = max(before, bench.probe("rate"))
        rate = bench.rate(ours, *case)
        yield (
            f"{case[0]}, {case[1]} × {case[2]}, fp32: {ours['time']:.1f} s; {rate / 1e9:.0f} GFLOP/s, "
            f"{rate / machine:.0%} of the machine's {machine / 1e9:.0f}"
        )
        for precision in ("bf16", "int8"):
            rounded = bench.steady(*case, "--precision", precision)
            if rounded["run"]["precision"] != precision:
                yield f"  {precision}: not measured, because this CPU has none"
                continue
            line = f"  {precision}: {rounded['time']:.1f} s, {ours['time'] / rounded['time']:.2f}× fp32"
            if precision == "bf16":
                line += (
                    f", {bench.rate(rounded, *case) / bench.probe('rate', 'bf16'):.0%} of its product rate"
                )
            yield f"{line}; {shifts(ours, rounded)}"


def sinks(bench):
    for case in (("gpt2", 8, 1024), ("smollm2", 4, 2048), ("smollm2", 1, 8192)):
        turns = [(bench.ours(*case), bench.ours(*case, "--sinks", "first")) for _ in range(3)]
        whole, control = (min(runs, key=lambda run: run["time"]) for runs in zip(*turns, strict=True))
        yield (
            f"{case[0]}, {case[1]} × {case[2]}: finding sinks takes {whole['time'] / control['time']:.3f}× "
            f"the control's {control['time']:.1f} s, and {whole['peak']:.3f} GB against {control['peak']:.3f}"
        )


def peers(bench):
    for case in (("gpt2", 8, 1024), ("smollm2", 4, 2048)):
        turns = [(bench.ours(*case), bench.peer("sdpa", *case)) for _ in range(3)]
        ours, sdpa = sorted(turns, key=lambda turn: turn[1]["time"] / turn[0]["time"])[1]
        baseline = bench.baseline(*case)
        yield (
            f"{case[0]}, {case[1]} × {case[2]}, fp32: {ours['time']:.1f} s; "
            f"{sdpa['time'] / ours['time']:.2f}× SDPA's {sdpa['time']:.1f} s; "
            f"{baseline['time'] / ours['time']:.1f}× the baseline's {baseline['time']:.1f} s; "
            f"γ {ours['pairs']['gamma']:.5f} and {baseline['pairs']['gamma']:.5f}"
        )
    llama = bench.peer("llama.cpp", *case)
    if llama["time"]:
        runs = (bench.steady(*case, "--precision", precision) for precision in ("bf16", "int8"))
        ours = min(runs, key=lambda run: run["time"])
        yield (
            f"  {ours['run']['precision']}: {ours['time']:.1f} s; "
            f"{llama['time'] / ours['time']:.2f}× llama.cpp's {llama['time']:.1f} s, as {llama['setting']}"
        )
    else:
        yield "  llama.cpp: not measured, because llama-cpp-python is not installed"


def serial(bench):
    """Threads that sleep when idle use S + P of CPU in S + P/n by the clock. Waiting counts as serial."""
    threads = int(bench.environment["OMP_NUM_THREADS"])
    for name, sequences in (("smollm2", 4), ("llama70b-2", 1)) if threads > 1 else ():
        command = [
            bench.programs / "gamma-atlas",
            "profile",
            bench.model(name),
            "--random",
            "--device",
            "cpu",
        ]
        run = bench.measure(*command, "--sequences", str(sequences), OMP_WAIT_POLICY="passive")
        share = (threads * run.seconds - run.cpu) / (threads - 1) / run.cpu
        limits = (f"{1 / (share + (1 - share) / cores):.1f}× on {cores} cores" for cores in (16, 64))
        yield f"{name}, {sequences} × 2065: {share:.2%} is serial, which allows {' and '.join(limits)}"


def huge(bench):
    for precision in ("fp32", "int8"):
        two, three = (bench.ours(f"llama70b-{n}", 1, 2065, "--precision", precision) for n in (2, 3))
        whole = three["time"] + 77 * (three["time"] - two["time"])
        yield (
            f"Llama-3-70B's width as Q4_K_M, 1 × 2065, {precision}: "
            f"2 layers {two['time']:.1f} s and {two['peak']:.2f} GB, "
            f"3 layers {three['time']:.1f} s and {three['peak']:.2f} GB; 80 computed as {whole / 60:.0f} min"
        )


def cold(bench):
    """Four layers are more than the fingerprint reads whole, so the pass is the first to read them."""
    file = bench.model("llama70b-4") / "model.gguf"
    command = [bench.programs / "gamma-atlas", "profile", file, "--random", "--sequences", "1"]
    command += ["--precision", "int8", "--device", "cpu"]
    with file.open("rb") as opened:
        os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    first, second = bench.measure(*command), bench.measure(*command)
    yield (
        f"Llama-3-70B's width, 4 layers, int8: {first.seconds:.1f} s from the disk, "
        f"{first.seconds / second.seconds:.2f}× that from the page cache; "
        f"{first.read:.2f} GB read, of a file of {file.stat().st_size / 1e9:.2f}"
    )


def hybrid(bench):
    case = ("qwen3.5", 2, 2048)
    ours, sdpa = bench.steady(*case), bench.peer("sdpa", *case)
    yield (
        f"Qwen3.5-0.8B's shape, 2 × 2048: {ours['time']:.1f} s and {ours['peak']:.2f} GB; "
        f"{bench.rate(ours, *case) / bench.probe('rate'):.0%} of the product rate; "
        f"{sdpa['time'] / ours['time']:.2f}× SDPA's {sdpa['time']:.1f} s"
    )


def memory(bench):
    ours, baseline = (run("smollm2", 1, 2048)["peak"] for run in (bench.ours, bench.baseline))
    yield f"smollm2, 1 × 2048: {ours:.2f} GB, 1/{baseline / ours:.1f} of the baseline's {baseline:.2f} GB"


def wide(bench):
    for layers in (2, 6):
        case = (f"llama7b-{layers}", 1, 2065)
        ours = bench.ours(*case)
        yield (
            f"Llama-2-7B's width, {layers} layers, 1 × 2065: {ours['peak']:.2f} GB; {ours['time']:.1f} s; "
            f"{bench.rate(ours, *case) / 1e9:.0f} GFLOP/s"
        )
    yield f"  cancel: within {bench.probe('cancel', bench.model('llama7b-6')):.2f} s"


def refit(bench):
    for how in ("bins", "every distance"):
        yield f"refit of 32 × 32 heads on {how}: {1000 * bench.probe('refit', how):.1f} ms; a frame is 16.7"


def library(bench):
    def run(name, *arguments):
        folder = str(bench.folder / name)
        return bench.measure(bench.programs / "gamma-atlas", *arguments, GAMMA_ATLAS_LIBRARY=folder)

    def median(name, *arguments):
        return sorted((run(name, *arguments) for _ in range(21)), key=lambda one: one.seconds)[10]

    for command in ("--version", "list"):
        empty = median("none", command)
        yield f"{command}: {empty.cpu:.3f} s of CPU; {1000 * empty.peak:.0f} MB"
    bench.probe("profiles", bench.folder / "made")
    files = sorted((bench.folder / "made").iterdir())
    few, all_ = (run(str(count), "import", *files[:count]).seconds for count in (250, 1000))
    yield f"import of 1000 profiles: {all_:.1f} s, {all_ / few:.1f}× that of 250"
    full, empty = median("1000", "list"), median("none", "list")
    yield f"list with them: {full.seconds:.3f} s, {full.seconds / empty.seconds:.1f}× that with none"


def estimate(bench):
    for name, sequences, length in (("gpt2", 8, 1024), ("many-heads", 4, 2065), ("many-heads", 32, 256)):
        command = [bench.programs / "gamma-atlas", "profile", bench.model(name), "--random", "--json"]
        command += ["--sequences", str(sequences), "--length", str(length), "--device", "cpu"]
        expected = bench.run(*command, "--estimate")[0]["estimate"]
        run = bench.measure(*command)
        time_ratio, memory_ratio = run.seconds / expected["seconds"], 1e9 * run.peak / expected["bytes"]
        yield (
            f"{name}, {sequences} × {length}: {run.seconds:.1f} s, {time_ratio:.2f}× the estimate; "
            f"{run.peak:.2f} GB, {memory_ratio:.2f}× the estimate"
        )


def long(bench):
    case = ("smollm2", 1, 32768)
    bench.model(case[0])
    before = bench.probe("rate")
    ours = bench.ours(*case)
    rate, machine = bench.rate(ours, *case), max(before, bench.probe("rate"))
    yield (
        f"smollm2, 1 × 32768: {ours['peak']:.2f} GB; {ours['time']:.0f} s; {rate / 1e9:.0f} GFLOP/s, "
        f"{rate / machine:.0%} of the machine's {machine / 1e9:.0f}"
    )


def stream(bench):
    """The download's time is the file's size over the link's rate, which no client can beat."""
    program, folder = bench.programs / "gamma-atlas", bench.model("smollm2")
    size = (folder / "model.safetensors").stat().st_size
    cases = [("text", share) for share in (0.5, 1, 1, 1, 2) if (folder / "tokenizer.json").exists()]
    for number, (kind, share) in enumerate([*cases, ("random tokens", 1)]):
        flags = ("--length", "2048", "--json", *(() if kind == "text" else ("--random",)))
        local = bench.measure(program, "profile", folder, *flags)
        hub = SlowHub(folder, size / (share * local.seconds), delay=0.02)
        cache = bench.folder / f"cache-{number}"
        run = bench.measure(program, "profile", "bench/model", "--stream", *flags, **hub.variables(cache))
        hub.shutdown()
        ours, theirs = json.loads(run.out), json.loads(local.out)
        assert ours["model"]["fingerprint"] == theirs["model"]["fingerprint"]
        assert abs(ours["pairs"]["gamma"] - theirs["pairs"]["gamma"]) < 1e-5
        kept = sum(file.stat().st_size for file in cache.rglob("blobs/*"))
        yield (
            f"{kind}: compute {local.seconds:.1f} s, download {share * local.seconds:.1f} s: "
            f"streamed in {run.seconds:.1f} s, "
            f"{run.seconds / (max(1, share) * local.seconds):.2f}× the longer; "
            f"{hub.sent / size:.3f}× the file sent; "
            f"{kept / 1e6:.1f} MB kept; peak {run.peak:.2f} GB against {local.peak:.2f}"
        )


def fingerprint(bench):
    """A first run hashes the model, and a second finds the answer in the cache."""
    program, folder = bench.programs / "gamma-atlas", bench.model("llama7b-6")
    size = (folder / "model.safetensors").stat().st_size
    flags = ("--random", "--preset", "quick", "--json")
    turns = [
        [
            bench.measure(
                program, "profile", folder, *flags, XDG_CACHE_HOME=str(bench.folder / f"memo-{turn}")
            )
            for _ in range(2)
        ]
        for turn in range(2)
    ]
    first, second = (min(run.seconds for run in runs) for runs in zip(*turns, strict=True))
    yield f"{size / 1e9:.1f} GB on 4 × 512: with the hashing {first / second:.3f}× the {second:.1f} s"

    hub = SlowHub(folder, size / second, delay=0.02)
    run = bench.measure(
        program, "profile", "bench/model", "--stream", *flags, **hub.variables(bench.folder / "large")
    )
    hub.shutdown()
    assert json.loads(run.out)["model"]["fingerprint"] == json.loads(turns[0][0].out)["model"]["fingerprint"]
    yield f"streamed: {run.seconds / second:.2f}× that, and {hub.sent / size:.3f}× the file sent"


def window(bench):
    windowed, full = (
        bench.profile(
            [bench.programs / "gamma-atlas", "profile"], name, 1, 8192, "--json", "--device", "reference"
        )
        for name in ("window-64", "no-window")
    )
    share = windowed["time"] / full["time"]
    yield f"libtorch at 8192: a window of 64 takes {share:.2f}× the {full['time']:.1f} s of none"


def main():
    every = (
        speed,
        sinks,
        peers,
        hybrid,
        experts,
        rounds,
        rounding,
        live,
        memory,
        wide,
        huge,
        cold,
        serial,
        refit,
        library,
        estimate,
        stream,
        fingerprint,
        window,
        long,
        context,
        cache,
        examples,
        diff,
    )
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("programs", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()

    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{cpu[1] if cpu else os.uname().machine}, {arguments.threads} threads", flush=True)
    with tempfile.TemporaryDirectory(dir=arguments.programs.parent) as folder:
        bench = Bench(arguments.programs, Path(folder), arguments.threads)
        for name in arguments.only:
            for line in parts[name](bench):
                print(line, flush=True)


if __name__ == "__main__":
    main()
