"""The commands, as functions."""

import contextlib
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypedDict, Unpack

from . import _core
from ._progress import watched
from ._results import AnyPath, Profile, Result, encoded


class ProfileOptions(TypedDict, total=False):
    """The flags of `gamma-atlas profile`."""

    revision: str
    base: AnyPath
    tokenizer: AnyPath
    stream: bool
    text: AnyPath | Sequence[AnyPath]
    text_field: str
    plain_chat: bool
    per_document: bool
    bos: Literal["auto", "on", "off"]
    random: bool
    token_ids: AnyPath
    preset: Literal["quick", "standard", "thorough", "atlas"]
    length: int
    sequences: int
    seed: int
    until: float
    extend: AnyPath | Profile
    sinks: Literal["all", "first"]
    anchor_width: int
    theta_scale: float
    curves_only: bool
    fit_range: tuple[int, int]
    precision: Literal["fp32", "bf16", "int8"]
    threads: int
    memory: float


def _as_named(value: object, files: contextlib.ExitStack) -> object:
    """The core takes a profile by its file."""
    if isinstance(value, list | tuple):
        return [_as_named(item, files) for item in value]
    if not isinstance(value, Profile):
        return value
    name = re.sub(r"[^\w-]+", "-", value.json["title"])[-80:]
    path = Path(files.enter_context(tempfile.TemporaryDirectory()), f"{name}.safetensors")
    value.save(path, keep_tokens=True)
    return path


def _arguments(options: dict[str, object], files: contextlib.ExitStack) -> str:
    return encoded({name: _as_named(value, files) for name, value in options.items()})


def profile(model: AnyPath | None = None, **options: Unpack[ProfileOptions]) -> Profile:
    """Measures every head of whatever the command opens: a Hugging Face id, a folder or a GGUF file."""
    with contextlib.ExitStack() as files:
        arguments = _arguments({"model": model, **options}, files)
        return Profile(watched(lambda watch: _core.profile(arguments, watch)))


def load(path: AnyPath) -> Profile:
    """A saved profile, or one that comes with the program, such as "atlas:gpt2-text"."""
    if _core.is_result(Path(path).expanduser()):
        raise _core.Error(f"{os.fspath(path)}: this is an experiment's result. Open it with Result.load().")
    return Profile(_core.load_profile(Path(path).expanduser()))


class Experiment:
    """Runs like the command of its name. Its arguments are that command's flags."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.__doc__ = _core.experiment_help(name)

    def __repr__(self) -> str:
        return f"<experiment {self.name}>"

    def __call__(self, *models: AnyPath | Profile, **options: object) -> Result:
        with contextlib.ExitStack() as files:
            arguments = _arguments({"model": models, **options}, files)
            return Result(watched(lambda watch: _core.experiment(self.name, arguments, watch)))
