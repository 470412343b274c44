"""The benchmark's parts on the shapes of the models that people run, and on what rounding does to γ."""

import sys
from pathlib import Path

HERE = Path(__file__).parent


def shifts(exact, rounded):
    """How far the model's γ moves, and the 95th percentile of how far a well-fitted head's does."""
    pairs = zip(exact["heads"], rounded["heads"], strict=True)
    heads = sorted(abs(one["gamma"] - other["gamma"]) for one, other in pairs if (one["r2"] or 0) >= 0.85)
    model = abs(rounded["pairs"]["gamma"] - exact["pairs"]["gamma"])
    return (
        f"γ moves by {model:.4f}, and 95% of well-fitted heads by {heads[len(heads) * 95 // 100]:.4f} or less"
    )


def rounds(bench):
    model = bench.model("llama8b-4")
    (_, whole, _), (field, total, count) = bench.probe("rounds", model, "one"), bench.probe("rounds", model)
    yield (
        f"Llama-3-8B's width as Q4_K_M, 4 layers, 4 × 2065: the first whole field after {field:.1f} s, "
        f"{field / total:.0%} of the run; "
        f"its {count} rounds take {total / whole:.0%} of one pass's {whole:.1f} s"
    )


def experts(bench):
    """A last layer's experts serve only the loss, so two layers are timed as three less one."""
    shape = (4, 2048)
    one, three = (bench.steady(f"moe-{layers}", *shape)["time"] for layers in (1, 3))
    flops = bench.flops("moe-3", *shape) - bench.flops("moe-1", *shape)
    machine, sdpa = bench.probe("rate"), bench.peer("sdpa", "moe-2", *shape)["time"]
    yield (
        f"two layers of Qwen3-30B-A3B's shape, 4 × 2048: {three - one:.1f} s; "
        f"{flops / (three - one) / machine:.0%} of the product rate; "
        f"{sdpa / (three - one):.2f}× SDPA's {sdpa:.1f} s"
    )


def live(bench):
    bench.environment["PYTHONPATH"] = str(bench.programs.parent / "python")
    ways = [[sys.executable, HERE / "live.py", way] for way in ("measure", "attentions")]
    turns = [[bench.profile(way, "smollm2", 1, 2048) for way in ways] for _ in range(3)]
    turns.sort(key=lambda turn: turn[1]["time"] / turn[0]["time"])
    ours, theirs = turns[1]
    ratios = ", ".join(f"{other['time'] / one['time']:.2f}" for one, other in turns)
    yield (
        f"measure() on smollm2, 1 × 2048: {ours['time']:.1f} s, "
        f"{theirs['time'] / ours['time']:.1f}× as fast as "
        f"output_attentions=True ({ratios}); {ours['extra']:.2f} GB more, against {theirs['extra']:.2f}"
    )

    baseline, sdpa = bench.baseline("smollm2", 1, 2048), bench.peer("sdpa", "smollm2", 1, 2048)
    yield (
        f"  {baseline['seconds']['measure'] / ours['time']:.1f}× as fast as the baseline, which also makes "
        f"curves; a bare forward pass takes {sdpa['time']:.1f} s"
    )


def rounding(bench):
    """For each model that comes with the program, on two documents of the open protocol."""
    program = bench.programs / "gamma-atlas"
    for entry in sorted(HERE.parents[1].glob("data/measured/*-text.gamma-light")):
        name = bench.run(program, "show", entry, "--json")[0]["model"]["name"]
        command = [program, "profile", name, "--sequences", "2", "--curves-only", "--json", "--device", "cpu"]
        exact = bench.run(*command)[0]
        for precision in ("bf16", "int8"):
            rounded = bench.run(*command, "--precision", precision)[0]
            if rounded["run"]["precision"] == precision:
                yield f"{name} in {precision}: {shifts(exact, rounded)}"
