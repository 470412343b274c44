"""Writes what transformers gives for the experiments: losses at another θ and under windows, and answers."""

import json
import math
import random
import shutil
import sys
from pathlib import Path

import make_tiny
import torch
import transformers
from answers import write_ids
from cache_cases import cache_answers, stretch_answers
from family_cases import BARE
from head_cases import loss_under, loss_without
from random_models import random_model
from tokenizers import Tokenizer
from transformers import AutoModelForCausalLM

TOPICS = ("work", "copy", "license")


def load(folder):
    return AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager").eval()


def logits(model, ids, window=0, decay=1.0, keep=False):
    positions = torch.arange(ids.shape[1])
    distance = (positions[:, None] - positions).float()
    mask = (distance * math.log(decay)).masked_fill(distance >= (window or math.inf), -1e30)
    if keep:
        mask[:, 0] = 0
    return model(ids, attention_mask=mask.masked_fill(distance < 0, -1e30).expand(len(ids), 1, -1, -1)).logits


def loss(model, ids, **restriction):
    scores = logits(model, ids, **restriction)[:, :-1]
    return torch.nn.functional.cross_entropy(scores.transpose(1, 2), ids[:, 1:]).item()


def reach(model, tokenizer, streams, last=None, **restriction):
    """The greedy and the sampled hit rate."""
    candidates = [tokenizer.encode(" " + topic).ids[0] for topic in TOPICS]
    greedy = sampled = 0
    for stream in streams:
        ids = tokenizer.encode(stream["text"]).ids
        scores = logits(model, torch.tensor([ids[-last:] if last else ids]), **restriction)[0, -1, candidates]
        greedy += TOPICS[scores.argmax()] == stream["topic"]
        sampled += scores.softmax(0)[TOPICS.index(stream["topic"])].item()
    return [greedy / len(streams), sampled / len(streams)]


def head_answers(folder, ids):
    write_ids(folder, ids)
    model = load(folder)
    heads = getattr(model.config, "num_key_value_heads", model.config.num_attention_heads)
    windows = [layer[:heads] for layer in ([1, 70, 9, 180], [180, 17, 33, 2], [40, 5, 100, 64])]
    return {
        "windows": windows,
        "losses": {sink: loss_under(model, ids, windows, sink) for sink in (0, 1, 5, 64)},
        "zero": loss_without(model, ids, [(0, 1), (2, 0), (2, 3)], False),
        "mean": loss_without(model, ids, [(0, 1), (2, 0), (2, 3)], True),
    }


def write_exportable(out):
    ids = torch.randint(2, 300, (2, 400))
    extra = {
        "llama": {"num_key_value_heads": BARE["llama"]["num_attention_heads"]},
        "smollm3": {"pad_token_id": 0},
    }
    extra["mistral"] = {"sliding_window": None}
    for family in ("llama", "qwen2", "qwen3", "smollm3", "mistral", "gemma2"):
        random_model({"model_type": family} | BARE[family] | extra.get(family, {})).save_pretrained(
            out / family
        )
        write_ids(out / family, ids)


@torch.no_grad()
def main(out):
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(1)
    make_tiny.main(out)
    folder = out / "llama"
    ids = torch.randint(make_tiny.VOCABULARY, (3, 180))
    write_ids(folder, ids)
    model = load(folder)

    edited = shutil.copytree(folder, out / "edited")
    config = json.loads((folder / "config.json").read_text())
    config["rope_parameters"]["rope_theta"] *= 4
    (edited / "config.json").write_text(json.dumps(config))

    uniform = load(folder)
    for layer in uniform.model.layers:
        layer.self_attn.q_proj.weight.zero_()
    uniform.save_pretrained(out / "uniform")

    draw = random.Random(1)
    streams = []
    for index in range(12):
        filler = " ".join(draw.choices(("you", "may", "not", "any", "the", "of"), k=4 + 3 * index))
        streams.append({"text": f"On {TOPICS[index % 3]}: {filler} on", "topic": TOPICS[index % 3]})
    (out / "streams.jsonl").write_text("".join(json.dumps(stream) + "\n" for stream in streams))
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))

    answers = {
        "loss": model(ids, labels=ids).loss.item(),
        "edited_loss": load(edited)(ids, labels=ids).loss.item(),
        "truncated": reach(model, tokenizer, streams, last=8),
        "full": reach(model, tokenizer, streams),
    }
    for name, keep in (("kept", True), ("dropped", False)):
        answers[name] = {
            "losses": [loss(model, ids, window=window, keep=keep) for window in (8, 32)],
            "window": reach(model, tokenizer, streams, window=8, keep=keep),
            "decay": reach(model, tokenizer, streams, decay=0.9, keep=keep),
        }
    answers["heads"] = {name: head_answers(out / name, ids) for name in ("llama", "gpt2")}
    write_exportable(out / "exportable")
    answers["caches"] = cache_answers(out / "caches")
    answers["stretched"] = stretch_answers(folder, ids)
    (out / "answers.json").write_text(json.dumps(answers))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
