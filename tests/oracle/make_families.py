"""Writes a small random-weight model for each case of family_cases.py, with transformers' answers on it."""

import copy
import json
import math
import shutil
import sys
from pathlib import Path

import torch
import transformers
from answers import write_answers, write_ids, write_tensors
from attention_reference import ENCODERS, layer_windows
from family_cases import BARE, cases
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM, AutoModelForMaskedLM

LENGTH = 170
RESTRICTED = ("gpt2", "llama grouped")
VISION = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


def randomise(model):
    """Fresh norms and biases are ones and zeros, which would hide a mistake in them."""
    for name, parameter in model.named_parameters():
        scales = parameter.dim() == 1 and name.endswith("weight") and "gemma" not in model.config.model_type
        parameter.copy_(torch.randn_like(parameter) * (0.12 if parameter.dim() > 1 else 0.2) + scales)


def restricted_logits(model, ids):
    positions = torch.arange(LENGTH)
    distance = (positions[:, None] - positions).float()
    logits = {}
    for window, decay in ((16, 1), (0, 0.94), (40, 0.9)):
        for keep in (0, 1):
            mask = (distance * math.log(decay)).masked_fill(distance >= (window or LENGTH), -1e30)
            if keep:
                mask[:, 0] = 0
            mask = mask.masked_fill(distance < 0, -1e30).expand(len(ids), 1, -1, -1)
            logits[f"{window} {decay} {keep}"] = model(ids, attention_mask=mask).logits
    return logits


def write_case(folder, name, settings):
    torch.manual_seed(1)
    encoder = settings["model_type"] in ENCODERS
    if name.endswith("tower"):
        settings = {"model_type": "gemma3", "text_config": settings, "vision_config": VISION}
    # Eager Falcon adds ALiBi twice, so that case is checked on the logits of SDPA, which gives no weights.
    eager = name != "falcon alibi"
    model = (AutoModelForMaskedLM if encoder else AutoModelForCausalLM).from_config(
        AutoConfig.for_model(**copy.deepcopy(settings)), attn_implementation="eager" if eager else "sdpa"
    )
    randomise(model.eval())
    model.save_pretrained(folder, save_original_format=not name.endswith("stacked"))
    (folder / "legacy.json").write_text(json.dumps(settings))
    if name.endswith("alternating"):
        model = AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager")

    ids = torch.randint(0, 300, (2, LENGTH))
    ids[0, 7], ids[1, 90] = 1, 3  # RoBERTa does not count padding's positions
    base = getattr(model.base_model, "language_model", model.base_model)
    write_ids(folder, ids)
    tensors = {} if encoder else {"logits": model(ids).logits}
    if eager:
        write_answers(folder, base, ids)
        tensors["map"] = base(ids[:1], output_attentions=True).attentions[1][0, 1]
    write_tensors(folder / "outputs.dat", tensors)
    if name in RESTRICTED:
        write_tensors(folder / "restricted.dat", restricted_logits(model, ids))


def default_facts(family):
    """What transformers builds from a config that has only the model's type."""
    config = AutoConfig.for_model(family)
    with torch.device("meta"):
        model = (AutoModel if family in ENCODERS else AutoModelForCausalLM).from_config(config)
    rope = getattr(config, "rope_parameters", None) or {}
    return {
        "layers": config.num_hidden_layers,
        "heads": config.num_attention_heads,
        "parameters": sum(
            p.numel() for n, p in model.named_parameters() if p.dim() > 1 and "pooler" not in n
        ),
        "theta": rope.get("full_attention", rope).get("rope_theta"),
        "context": getattr(config, "max_position_embeddings", None),
        "windows": [window % 10**9 for window in layer_windows(config, 10**9)],
    }


@torch.no_grad()
def main(out):
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(1)
    shutil.rmtree(out, ignore_errors=True)
    for name, settings in cases():
        write_case(out / name, name, settings)
    (out / "defaults.json").write_text(json.dumps({family: default_facts(family) for family in BARE}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
