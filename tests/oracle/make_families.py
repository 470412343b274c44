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
from attention_reference import ENCODERS, attention_layers, measured_part
from family_cases import BARE, cases
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoModelForMaskedLM,
    AutoModelForSeq2SeqLM,
)

LENGTH = 170
SINK = 2
RESTRICTED = ("gpt2", "llama grouped")
VISION = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
QWEN_VISION = {"hidden_size": 16, "intermediate_size": 16, "depth": 1, "num_heads": 2, "out_hidden_size": 64}
WRAPPERS = {
    "gemma3_text": {"model_type": "gemma3", "vision_config": VISION},
    "gemma4_text": {"model_type": "gemma4"},
    "ministral3": {"model_type": "mistral3", "vision_config": VISION},
    "llama4_text": {
        "model_type": "llama4",
        "vision_config": VISION
        | {"projector_input_dim": 8, "projector_output_dim": 8, "vision_output_dim": 8},
    },
    "qwen3_5_text": {"model_type": "qwen3_5", "vision_config": QWEN_VISION},
    "qwen3_5_moe_text": {"model_type": "qwen3_5_moe", "vision_config": QWEN_VISION},
}
# The spread and mean of tensors that would otherwise do little: states must last, and clamps must bite.
STRONGER = {
    "A_log": (1.5, -2.5),
    "conv1d.weight": (0.5, 0),
    "conv.conv.weight": (0.5, 0),
    "sinks": (2, 1),
    "gate_up_proj_bias": (4, 0),
    "relative_attention_bias.weight": (1, 0),
    "layer_scalar": (0.1, 1),
    "scale": (0.2, 1),
    ".D": (0.2, 1),
}


def randomise(model):
    """Fresh norms and biases are ones and zeros, which would hide a mistake in them."""
    family = model.config.get_text_config().model_type
    plus_one = family in ("gemma", "gemma2", "gemma3_text") or family.startswith(("qwen3_5", "qwen3_next"))
    learned = [
        item for item in model.named_buffers() if item[0].endswith(("layer_scalar", "correction_bias"))
    ]
    for name, tensor in [*model.named_parameters(), *learned]:
        scales = name.endswith("weight") and (not plus_one or "linear_attn" in name)
        usual = (0.12, 0) if tensor.dim() > 1 else (0.2, scales)
        spread, mean = next((own for end, own in STRONGER.items() if name.endswith(end)), usual)
        tensor.copy_(torch.randn_like(tensor) * spread + mean)


def plant_sink(model):
    """Gives the token SINK a direction of its own, which every head of the first layer is drawn to."""
    model.get_input_embeddings().weight[SINK, 0] = 5
    if model.config.model_type == "gpt2":
        both = model.transformer.h[0].attn.c_attn
        query_bias, key_weights = both.bias[:64], both.weight[:, 64:128].T
    else:
        attention = model.bert.encoder.layer[0].attention.self
        query_bias, key_weights = attention.query.bias, attention.key.weight
    query_bias[::16] = 4
    key_weights[::16, 0] = 1


def builder_of(settings):
    if settings["model_type"] in ("t5", "bart"):
        return AutoModelForSeq2SeqLM
    if "text_config" in settings:
        return AutoModelForImageTextToText
    return AutoModelForMaskedLM if settings["model_type"] in ENCODERS else AutoModelForCausalLM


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
        settings = WRAPPERS[settings["model_type"]] | {"text_config": settings}
    # Eager Falcon adds ALiBi twice, so that case is checked on the logits of SDPA, which gives no weights.
    eager = name != "falcon alibi"
    model = builder_of(settings).from_config(
        AutoConfig.for_model(**copy.deepcopy(settings)), attn_implementation="eager" if eager else "sdpa"
    )
    randomise(model.eval())
    if name.endswith("planted"):
        plant_sink(model)
    model.save_pretrained(folder, save_original_format=not name.endswith("stacked"))
    (folder / "legacy.json").write_text(json.dumps(settings))
    if name.endswith("alternating"):
        model = AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager")

    ids = torch.randint(0, 300, (2, LENGTH))
    ids[0, 7], ids[1, 90] = 1, 3  # RoBERTa does not count padding's positions
    if name.endswith("planted"):
        # Before any other key, among the anchored ones, and at the edge of a tile.
        ids[ids == SINK] = 0
        ids[0, 1] = ids[0, 45] = ids[1, 24] = SINK
    base = measured_part(getattr(model, "language_model", model))
    write_ids(folder, ids)
    tensors = {} if encoder else {"logits": model(ids).logits}
    if eager:
        write_answers(folder, base, ids)
        tensors["map"] = base(ids[:1], output_attentions=True).attentions[:2][-1][0, 1]
    write_tensors(folder / "outputs.dat", tensors)
    if name in RESTRICTED:
        write_tensors(folder / "restricted.dat", restricted_logits(model, ids))


def facts_of(settings):
    """What transformers builds from a config."""
    config = AutoConfig.for_model(**copy.deepcopy(settings)).get_text_config()
    encoder = config.model_type in ENCODERS
    with torch.device("meta"):
        model = (AutoModel if encoder else AutoModelForCausalLM).from_config(config)
    matrices = [
        tensor
        for name, tensor in (measured_part(model) if encoder else model).named_parameters()
        if tensor.dim() > 1 and "pooler" not in name and not name.endswith("_bias")
    ]
    rope = getattr(config, "rope_parameters", None) or {}
    reaches = attention_layers(config, 10**9)
    return {
        "config": settings,
        "layers": config.num_hidden_layers,
        "heads": config.num_attention_heads,
        "parameters": sum(tensor.numel() for tensor in matrices),
        "theta": rope.get("full_attention", rope).get("rope_theta"),
        "context": getattr(config, "max_position_embeddings", None),
        "windows": [[layer, reach.window % 10**9] for layer, reach in reaches.items()],
    }


@torch.no_grad()
def main(out):
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(1)
    shutil.rmtree(out, ignore_errors=True)
    for name, settings in cases():
        write_case(out / name, name, settings)
    configs = {family: {"model_type": family} for family in BARE}
    configs["ministral"]["head_dim"] = 128  # transformers cannot build it without
    configs |= json.loads((Path(__file__).parent / "published_configs.json").read_text())
    (out / "facts.json").write_text(json.dumps({name: facts_of(config) for name, config in configs.items()}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
