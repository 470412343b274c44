from pathlib import Path

import gamma_atlas as ga
import numpy as np
import pytest
import torch
from conftest import ORACLE
from transformers import AutoModelForCausalLM, AutoTokenizer

DOCUMENTS = sorted((Path(__file__).parents[2] / "data/documents").iterdir())


def plan_on(folder, ids, **options):
    """The first of the two sequences chooses, and the second checks."""
    np.savetxt("ids.txt", ids, "%d")
    return ga.plan(folder, token_ids="ids.txt", **options)


@torch.no_grad()
def test_smollm2_has_the_plans_loss_and_bytes_and_still_recalls(real):
    folder = real("SmolLM2-135M-Instruct")
    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32),
        AutoTokenizer.from_pretrained(folder),
    )
    ids = torch.tensor([tokenizer(file.read_text()).input_ids[:320] for file in DOCUMENTS[:2]])
    plan_on(folder, ids, cache=0.5).save("plan.json")
    check = ga.Result.load("plan.json")["check"]
    with ga.planned(model, "plan.json") as cache:
        loss = model(ids[1:], labels=ids[1:], past_key_values=cache).loss.item()
    assert loss == pytest.approx(check["plan"]["loss"], abs=1e-3) and abs(loss - check["full"]["loss"]) > 2e-3
    assert cache.nbytes / 2 == pytest.approx(check["plan"]["cache_bytes"], rel=0.1)  # which counts 16 bits

    text = (
        tokenizer.decode(ids[1, :40])
        + "\nThe code of the safe is 48213.\n"
        + tokenizer.decode(ids[1, 40:280])
    )
    prompt = tokenizer(text + "\nThe code of the safe is", return_tensors="pt")

    def answer(**options):
        return tokenizer.decode(
            model.generate(**prompt, max_new_tokens=6, do_sample=False, **options)[0, -6:]
        )

    with ga.planned(model, "plan.json") as cache:
        assert answer(past_key_values=cache) == " 48213"
    assert answer() == " 48213"


@pytest.mark.parametrize("family", ["llama", "gpt2", "mistral", "lfm2"])
@torch.no_grad()
def test_a_token_at_a_time_gives_the_checks_loss(family):
    folder = ORACLE / "families" / family
    ids = torch.tensor(np.loadtxt(folder / "ids.txt", int))
    plan = plan_on(folder, ids, cache=0.4, recall=0, sink=2)
    model = AutoModelForCausalLM.from_pretrained(folder)
    with ga.planned(model, plan) as cache:
        logits = torch.cat(
            [model(part, past_key_values=cache).logits for part in ids[1:].split([100] + [1] * 70, 1)], 1
        )
    loss = torch.nn.functional.cross_entropy(logits[0, :-1], ids[1, 1:]).item()
    assert loss == pytest.approx(plan["check"]["plan"]["loss"], abs=1e-4)
    assert model(ids[1:], labels=ids[1:]).loss.item() == pytest.approx(
        plan["check"]["full"]["loss"], abs=1e-4
    )


@torch.no_grad()
def test_a_layer_is_freed_before_the_next_reads_the_prompt_and_misuse_is_refused():
    folder = ORACLE / "families/llama"
    ids = torch.tensor(np.loadtxt(folder / "ids.txt", int))
    plan = plan_on(folder, ids, cache=0.3, recall=0)
    model = AutoModelForCausalLM.from_pretrained(folder)
    held = []
    with ga.planned(model, plan) as cache:
        for layer in model.model.layers:
            layer.register_forward_hook(lambda *_: held.append(cache.nbytes))
        model(ids[:1], past_key_values=cache)
        assert max(held) <= 2 * plan["check"]["plan"]["cache_bytes"]
        with pytest.raises(ga.Error, match="past_key_values"):
            model(ids[:1])
        cache.reset()
        assert model.generate(ids[:1, 10:60], past_key_values=cache, num_beams=2, max_new_tokens=4).shape == (
            1,
            54,
        )
        cache.reset()
        with pytest.raises(ga.Error, match="padding"):
            model(ids, attention_mask=torch.arange(170).expand(2, -1) > 3, past_key_values=cache)
    with pytest.raises(ga.Error, match="only inside"):
        model(ids[:1], past_key_values=cache)
