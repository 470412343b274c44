"""What transformers' whole maps say of each head's examples, and of what a LoRA moved."""

import json

import torch
from attention_reference import further_sinks
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM

FAR = 64


def load(folder):
    return AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager").eval()


@torch.no_grad()
def strongest(model, ids):
    """Each head's largest weight outside the sinks and the diagonal, with its place and the runner-up."""
    n = ids.shape[1]
    distance = torch.arange(n)[:, None] - torch.arange(n)
    heads = []
    for layer in model(ids, output_attentions=True).attentions:
        inner = torch.stack([w * (~further_sinks(w, n, False) & (torch.arange(n) > 0)) for w in layer], 1)
        for weights in inner:
            lists = {}
            for name, least in (("examples", 1), ("far_examples", FAR)):
                top, places = (weights * (distance >= least)).flatten().topk(2)
                sequence, query, key = (int(index) for index in torch.unravel_index(places[0], weights.shape))
                lists[name] = {"sequence": sequence, "query": query, "key": key, "weights": top.tolist()}
            heads.append(lists)
    return heads


@torch.no_grad()
def moved(before, after, ids):
    a, b = (model(ids, labels=ids, output_attentions=True) for model in (before, after))
    layers = zip(a.attentions, b.attentions, strict=True)
    heads = torch.cat([(p - q).abs().sum(-1).mean((0, 2)) / 2 for p, q in layers])
    return {"moved": heads.tolist(), "losses": [a.loss.item(), b.loss.item()]}


def write_lora(folder, ids, steps=6):
    """A LoRA of the folder's model, trained on these ids."""
    torch.manual_seed(1)
    settings = LoraConfig(r=8, target_modules=["c_attn"], fan_in_fan_out=True)
    model = get_peft_model(load(folder), settings)
    optimiser = torch.optim.Adam([weight for weight in model.parameters() if weight.requires_grad], 5e-3)
    for _ in range(steps):
        optimiser.zero_grad()
        model(ids, labels=ids).loss.backward()
        optimiser.step()
    model.save_pretrained(folder / "lora")
    (folder / "moved.json").write_text(json.dumps(moved(load(folder), model, ids)))
