import json
import random
import sys
from pathlib import Path

import gamma_atlas as ga
import numpy as np
import pytest
import torch
import transformers
from conftest import ORACLE
from torch import nn
from torch.nn.functional import scaled_dot_product_attention

sys.path.append(str(Path(__file__).parents[1] / "oracle"))
from attention_reference import ENCODERS, measured_part  # noqa: E402

LENGTH, HEADS, SIZE = 150, 4, 8
BEHIND = torch.arange(LENGTH)[:, None] - torch.arange(LENGTH)
SLOPES = torch.tensor([0.5, 0.1, 0.02, 0.0])[:, None, None]


class Nano(nn.Module):
    """Like nanoGPT. It keeps its attention matrices, written out."""

    def __init__(self, key_heads=HEADS, by_hand=False, **options):
        super().__init__()
        torch.manual_seed(0)
        self.tokens, self.positions = nn.Embedding(90, HEADS * SIZE), nn.Embedding(200, HEADS * SIZE)
        self.blocks = nn.ModuleList(nn.Linear(HEADS * SIZE, (HEADS + 2 * key_heads) * SIZE) for _ in range(2))
        self.dropout, self.head = nn.Dropout(0.5), nn.Linear(HEADS * SIZE, 90)
        self.key_heads, self.by_hand, self.options = key_heads, by_hand, options or {"is_causal": True}
        self.matrices = []

    def forward(self, ids):
        batch, length = ids.shape
        torch.rand(1), random.random()
        hidden = self.dropout(self.tokens(ids) + self.positions(torch.arange(length)))
        for block in self.blocks:
            parts = block(hidden).view(batch, length, -1, SIZE).transpose(1, 2)
            query, key, value = parts.split([HEADS, self.key_heads, self.key_heads], 1)
            scores = (
                query
                @ key.repeat_interleave(HEADS // self.key_heads, 1).mT
                * self.options.get("scale", SIZE**-0.5)
            )
            mask = self.options.get(
                "attn_mask", BEHIND >= 0 if self.options["is_causal"] else BEHIND == BEHIND
            )
            mask = mask[..., :length, :length]
            self.matrices.append(
                (scores.where(mask, -torch.inf) if mask.dtype == torch.bool else scores + mask).softmax(3)
            )
            if self.by_hand:
                ga.attend(query, key)
                mixed = self.matrices[-1] @ value
            else:
                mixed = scaled_dot_product_attention(query, key, value, enable_gqa=True, **self.options)
            hidden = hidden + mixed.transpose(1, 2).flatten(2)
        return self.head(hidden), None


def some_ids(sequences=2, vocabulary=90):
    return torch.randint(1, vocabulary, (sequences, LENGTH), generator=torch.Generator().manual_seed(1))


def curves_of(matrices, encoder=False):
    """[sequence, layer, head, n, n] to [layer, head, distance], by docs/method.md."""
    inner = matrices[..., 1 : LENGTH - encoder, 1 : LENGTH - encoder].double()
    sides = [
        (inner.diagonal(-d, 3, 4) + inner.diagonal(d if encoder else -d, 3, 4)) / 2
        for d in range(inner.shape[3])
    ]
    return torch.stack([side.mean((0, 3)) for side in sides], 2).numpy()


def gamma_of(curve, low, high):
    distances = np.arange(low, high + 1)
    bins = [
        distances[np.floor(4 * np.log2(distances)) == k] for k in np.unique(np.floor(4 * np.log2(distances)))
    ]
    return -np.polyfit([np.log(one).mean() for one in bins], [np.log(curve[one].mean()) for one in bins], 1)[
        0
    ]


def masked(mask):
    return {"is_causal": False, "attn_mask": mask}


FORMS = {
    "plain": {},
    "by hand": {"by_hand": True},
    "scale": {"is_causal": True, "scale": 1.0},
    "grouped": {"key_heads": 2},
    "encoder": {"is_causal": False},
    "window": masked((BEHIND >= 0) & (BEHIND < 60)),
    "chunks": masked((BEHIND >= 0) & (torch.arange(LENGTH)[:, None] % 64 >= BEHIND)),
    "alibi": masked((-SLOPES * BEHIND).where(BEHIND >= 0, -torch.inf)),
    "bias by key": masked((SLOPES * torch.arange(LENGTH).sqrt()).where(BEHIND >= 0, -1e9)),
    "encoder with a window": masked((-SLOPES * BEHIND.clamp(min=0)).where(BEHIND.abs() < 50, -torch.inf)),
}


@pytest.mark.parametrize("form", FORMS)
def test_it_gives_the_gamma_of_the_explicit_matrices(form):
    model = Nano(**FORMS[form])
    profile = ga.measure(model, some_ids(), roles=False, sinks="first")
    expected = curves_of(torch.cat(model.matrices).view(2, 2, HEADS, LENGTH, LENGTH), "encoder" in form)
    np.testing.assert_allclose(profile.curves, expected, 1e-4, 1e-9)
    assert profile.gamma == pytest.approx(
        gamma_of(expected.mean((0, 1)), *profile.json["pairs"]["range"]), abs=1e-4
    )


@pytest.mark.parametrize(
    ("mask", "words"),
    [
        ((BEHIND >= 0) | (torch.arange(LENGTH) < 20), "prefix"),
        ((BEHIND >= 0) & (torch.arange(LENGTH) != 30), "Padding"),
        (torch.rand(LENGTH, LENGTH).where(BEHIND >= 0, -torch.inf), "bias depends"),
    ],
)
def test_any_other_mask_is_refused(mask, words):
    with pytest.raises(ga.Error, match=words):
        ga.measure(Nano(**masked(mask)), some_ids())


def test_what_cannot_be_measured_is_named():
    with pytest.raises(ga.Error, match="no attention was seen"):
        ga.measure(nn.Embedding(90, 8), some_ids())
    with pytest.raises(ga.Error, match="padding"):
        ga.measure(Nano(), {"input_ids": some_ids(), "attention_mask": some_ids() > 5})
    with pytest.raises(ga.Error, match="whole numbers"):
        ga.measure(Nano(), some_ids().float())


def test_the_module_is_left_as_it_was(command):
    model, ids = Nano(), some_ids()
    model.head.eval()
    model(ids)[0].sum().backward()

    def state():
        gradients = [one.grad.sum().item() for one in model.parameters()]
        return (
            gradients,
            [one.training for one in model.modules()],
            torch.get_rng_state().tolist(),
            random.getstate(),
        )

    before = state()
    profile = ga.measure(model, ids)
    assert state() == before

    positions = torch.arange(1, 129) * (LENGTH - 1) // 128 - 1
    loss = nn.functional.cross_entropy(model.eval()(ids[:1])[0][0, positions], ids[0, positions + 1])
    assert profile.json["loss"]["nats"] == pytest.approx(loss.item(), abs=1e-5)
    profile.save("nano.safetensors")
    assert command("show", "nano.safetensors")["heads"] == profile.heads
    model.head.bias.data[3] += 1e-6
    assert ga.measure(model, ids).json["model"]["fingerprint"] != profile.json["model"]["fingerprint"]


@pytest.mark.parametrize("layout", [(0, 1, 2, 3), (0, 2, 1, 3), (2, 0, 1, 3)])
@pytest.mark.parametrize("causal", [True, False])
def test_the_module_gets_the_output_that_torch_would_give(layout, causal):
    torch.manual_seed(0)
    query, key, value = (
        torch.empty_permuted((1, heads, LENGTH, SIZE), layout).normal_() for heads in (HEADS, 2, 2)
    )
    outputs = []

    def forward(_):
        outputs.append(scaled_dot_product_attention(query, key, value, is_causal=causal, enable_gqa=True))

    ga.measure(nn.Embedding(90, 8), some_ids(1), forward=forward, roles=False)
    forward(None)
    torch.testing.assert_close(*outputs)
    assert outputs[0].stride()[1:] == outputs[1].stride()[1:]


def test_torchs_own_layers_are_seen():
    torch.manual_seed(0)
    model = nn.Sequential(
        nn.Embedding(90, 32), nn.TransformerEncoderLayer(32, HEADS, 16, batch_first=True)
    ).eval()
    hidden = model[0](some_ids())
    matrices = model[1].self_attn(hidden, hidden, hidden, average_attn_weights=False)[1].detach()
    profile = ga.measure(model, some_ids(), sinks="first")
    np.testing.assert_allclose(profile.curves, curves_of(matrices[:, None], encoder=True), 1e-4)


UNSEEN = ("bloom", "falcon", "gpt_neo", "gptj", "mpt", "codegen", "deberta")


@pytest.mark.parametrize("implementation", ["eager", "sdpa"])
def test_every_family_of_transformers_is_right_or_unseen(implementation):
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    wrong, right = {}, 0
    for folder in sorted(file.parent for file in ORACLE.glob("families/*/curves.bin")):
        config = transformers.AutoConfig.from_pretrained(folder)
        loader = (
            transformers.AutoModel if config.model_type in ENCODERS else transformers.AutoModelForCausalLM
        )
        try:
            model = loader.from_pretrained(folder, attn_implementation=implementation)
        except ValueError:  # it has no SDPA, or is not a text model alone
            continue
        if implementation == "sdpa" and getattr(config, "attn_logit_softcapping", None):
            continue  # then it runs another model than the reference did
        try:
            ids = np.loadtxt(folder / "ids.txt", int)
            curves = ga.measure(measured_part(model) if config.model_type in ENCODERS else model, ids).curves
        except ga.Error as error:
            if "no attention was seen" not in str(error) or config.model_type not in UNSEEN:
                wrong[folder.name] = str(error)
            continue
        if np.allclose(curves[np.isfinite(curves)], np.fromfile(folder / "curves.bin", "<f4"), 2e-4, 1e-9):
            right += 1
        else:
            wrong[folder.name] = "other curves"
    assert not wrong, json.dumps(wrong, indent=1)
    assert right > 40


def test_smollm2_has_the_commands_profile(real, command):
    folder = real("SmolLM2-135M-Instruct")
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    ours = ga.measure(model, np.loadtxt(folder / "ids.txt", int), tokenizer=folder)
    theirs = command("profile", folder, "--token-ids", folder / "ids.txt")
    assert ours.gamma == pytest.approx(theirs["pairs"]["gamma"], abs=1e-4)
    assert ours.json["loss"] == pytest.approx(theirs["loss"], abs=1e-4)
    assert ours.json["pade"] == theirs["pade"]
    for key in ("sink_mass", "induction_score"):
        assert [head[key] for head in ours.heads] == pytest.approx(
            [head[key] for head in theirs["heads"]], abs=1e-4
        )
