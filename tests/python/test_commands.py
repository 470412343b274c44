import os
import re
import signal
import subprocess
import sys
import threading
import time
import types
from xml.etree import ElementTree

import gamma_atlas as ga
import numpy as np
import pytest
from conftest import ORACLE


def test_a_profile_is_transformers_and_the_commands(command):
    model = ORACLE / "families/gpt_neox"
    profile = ga.profile(model, token_ids=model / "ids.txt")
    printed = command("profile", model, "--token-ids", model / "ids.txt", "--device", "cpu")
    assert profile.json.keys() == printed.keys() and profile.json["model"] == printed["model"]
    np.testing.assert_allclose(profile.curves.ravel(), np.fromfile(model / "curves.bin", "<f4"), 1e-4, 1e-9)
    assert profile.ci[0] < profile.gamma < profile.ci[1]
    assert list(profile.heads.to_pandas().gamma) == pytest.approx(
        [head["gamma"] for head in printed["heads"]]
    )

    profile.refit((4, 40)).save("saved.safetensors")
    assert command("show", "saved.safetensors")["pairs"] == ga.load("saved.safetensors").json["pairs"]
    assert ga.load("saved.safetensors").json["pairs"]["range"] == [4, 40]
    assert profile.add().parent.name == "library"


def test_a_hybrids_curves_keep_the_models_own_layers():
    model = ORACLE / "families/lfm2 hybrid"
    profile = ga.profile(model, token_ids=model / "ids.txt")
    attends = [layer["kind"] == "attention" for layer in profile.json["layers"]]
    assert list(np.isfinite(profile.curves).all((1, 2))) == attends != [True] * len(attends)


def test_a_gguf_file_has_its_tokenizer(real):
    ours = ga.profile(real("SmolLM2-135M-Instruct").parent / "gguf/F16.gguf", length=64, sequences=1)
    theirs = ga.profile(real("SmolLM2-135M-Instruct"), length=64, sequences=1)
    assert ours.gamma == pytest.approx(theirs.gamma, abs=1e-3)


def test_every_experiment_is_there_and_gives_what_its_command_does(tiny, command):
    listing = subprocess.check_output([os.environ["GAMMA_ATLAS_PROGRAM"], "--help"], text=True)
    for name in re.findall(
        r"^  ([a-z-]+) ", listing[listing.index("ITS HEADS") : listing.index("EXPORT")], re.M
    ):
        assert getattr(ga, name.replace("-", "_")).name == name
    result = ga.sweep(tiny, theta_scale=[0.5, 2], length=128, sequences=2)
    printed = command(
        "sweep", tiny, "--theta-scale", "0.5,2", "--length", 128, "--sequences", 2, "--device", "cpu"
    )
    assert result.json.keys() == printed.keys() and result["meaning"] == printed["meaning"]
    result.save("sweep.json")
    assert ga.Result.load("sweep.json").answer == result.answer


def test_profiles_can_be_compared_and_extended(tiny):
    one, other = (
        ga.profile(tiny.with_name(name), length=128, sequences=3) for name in ("untrained", "llama")
    )
    assert ga.diff(one, other)["pairs"]["delta"] == pytest.approx(other.gamma - one.gamma, abs=1e-4)
    whole = ga.profile(tiny, length=128, sequences=5)
    np.testing.assert_allclose(ga.profile(extend=other, sequences=5).curves, whole.curves, 1e-5)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda tiny: ga.profile(tiny, lenght=5), "has no argument lenght"),
        (lambda tiny: ga.profile(tiny, preset="fast"), "preset.* must be one of quick"),
        (lambda tiny: ga.profile(tiny, length="long"), "length"),
        (lambda tiny: ga.profile(tiny, per_document=True), "Leave per_document= out"),
        (lambda tiny: ga.profile(tiny, text="a.txt", random=True), "only one of"),
        (lambda tiny: ga.plan(tiny, cache=25), "cache.* must be a share"),
        (lambda tiny: ga.diff(tiny), "takes 2"),
        (lambda tiny: ga.load("atlas:gpt2-cache"), "Result.load"),
        (lambda tiny: ga.load("atlas:gpt2-text").save(tiny / "model.safetensors"), "model.safetensors"),
    ],
)
def test_an_error_names_the_argument(tiny, call, words):
    with pytest.raises(ga.Error, match=words) as caught:
        call(tiny)
    assert "--" not in str(caught.value)


def test_ctrl_c_stops_a_run_that_a_notebook_shows(tiny, monkeypatch):
    shown = []

    def show(markup, **_):
        shown.append(markup)
        if len(shown) == 1:
            threading.Timer(0, os.kill, (os.getpid(), signal.SIGINT)).start()
        return types.SimpleNamespace(update=shown.append)

    notebook = types.SimpleNamespace(
        get_ipython=lambda: types.SimpleNamespace(kernel=None), HTML=str, display=show
    )
    monkeypatch.setitem(sys.modules, "IPython", notebook)
    monkeypatch.setitem(sys.modules, "IPython.display", notebook)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts without it
    threads = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        ga.profile(tiny, random=True, length=65536, sequences=100)  # hours, if it were not stopped
    time.sleep(0.1)
    assert shown[0].startswith("<progress") and threading.active_count() == threads


def test_a_notebook_gets_the_field():
    page = ElementTree.fromstring(f"<div>{ga.load('atlas:gpt2-text')._repr_html_()}</div>")
    titles = [title.text for title in page.iter("{http://www.w3.org/2000/svg}title")]
    assert (
        len(titles) == 144 and titles[4 * 12 + 11].startswith("L4H11") and "previous" in titles[4 * 12 + 11]
    )


def test_it_needs_no_torch_and_loads_none(tiny):
    script = f"import gamma_atlas as ga; ga.profile({str(tiny)!r}, length=64)"
    script += "; print(open('/proc/self/maps').read())"
    assert "torch" not in subprocess.check_output([sys.executable, "-c", script], text=True)
