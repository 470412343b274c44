"""Does a head's γ pick out the heads that recall needs? Prints a table for the shipped models.

Heads are ranked by γ (low first), by mean distance, and by induction score. For each ranking there are two
numbers: the AUC for telling the heads that `context` found to retrieve, and the share of recall that is left
once the first tenth are ablated. It downloads the models.
"""

import json
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
MEASURED = ROOT / "data" / "measured"
RETRIEVES = 0.1


def printed(*arguments: str) -> Any:
    return json.loads(
        subprocess.check_output([ROOT / "run", *arguments, "--json"], stderr=subprocess.DEVNULL)
    )


def auc(scores: list[float], chosen: list[bool]) -> float:
    """The chance that a chosen head has a higher score than another."""
    inside = [score for score, is_chosen in zip(scores, chosen, strict=True) if is_chosen]
    outside = [score for score, is_chosen in zip(scores, chosen, strict=True) if not is_chosen]
    wins = sum((one > other) + (one == other) / 2 for one in inside for other in outside)
    return wins / (len(inside) * len(outside))


def recall_left(model: str, heads: list[Any], scores: list[float]) -> float:
    ranked = sorted(range(len(heads)), key=lambda index: -scores[index])[: round(len(heads) / 10)]
    names = ",".join(f"{heads[index]['layer']}.{heads[index]['head']}" for index in ranked)
    result = printed("ablate", model, "--head", names, "--length", "512", "--sequences", "2")
    return float(1 + result["recall"]["delta"] / result["whole"]["recall"])


def row_of(name: str) -> str:
    profile = printed("show", f"atlas:{name}-text")
    heads = profile["heads"]
    context = json.loads((MEASURED / f"{name}-context.json").read_text())
    retrieves = [head["retrieval"] >= RETRIEVES for head in context["heads"]]
    rankings = (
        [-1e9 if head["gamma"] is None else -head["gamma"] for head in heads],
        [head["mean_distance"] for head in heads],
        [head["induction_score"] for head in heads],
    )
    cells = (
        f"{auc(scores, retrieves):.2f}, {recall_left(profile['model']['name'], heads, scores):.0%}"
        for scores in rankings
    )
    return f"| {name} | {sum(retrieves)} of {len(heads)} | {' | '.join(cells)} |"


if __name__ == "__main__":
    print("| Model | Heads that retrieve | Low γ | Mean distance | Induction score |\n|---|---|---|---|---|")
    for file in sorted(MEASURED.glob("*-context.json")):
        print(row_of(file.name.removesuffix("-context.json")), flush=True)
