"""γ through a training run."""

import copy
import inspect
import itertools
import math
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from ._core import Error
from ._measure import measure
from ._results import AnyPath, Profile


def _steps_in(folder: Path) -> list[int]:
    names = (re.fullmatch(r"step-(\d+)\.safetensors", file.name) for file in folder.glob("step-*"))
    return [int(name[1]) for name in names if name]


def _folder_for(wanted: Path, step: int) -> Path:
    """A run that resumes goes on in the newest folder. Any other takes the next free name."""
    names = itertools.chain(
        [wanted], (wanted.with_name(f"{wanted.name}-{number}") for number in itertools.count(2))
    )
    newest = None
    while _steps_in(folder := next(names)):
        newest = folder
    return newest if newest and min(_steps_in(newest)) < step else folder


def _writes() -> bool:
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        return bool(torch.distributed.get_rank() == 0)
    return os.environ.get("RANK", "0") == "0"


def _metrics(profile: Profile) -> dict[str, float]:
    scores = [head["induction_score"] for head in profile.heads if head["induction_score"] is not None]
    metrics = {
        "gamma": profile.gamma,
        "sink_mass": profile.sink_mass,
        "induction_score": max(scores, default=math.nan),
    }
    return {name: value for name, value in metrics.items() if math.isfinite(value)}


class Callback:
    """Measures a model every so many steps, into a folder that series() and the window open.

    Give it to a Trainer, or call it in your own loop. `options` go to measure(). Every process must call it,
    as a sharded model needs them all, and the first one writes.
    """

    def __init__(
        self, input_ids: Any, every: int = 500, folder: AnyPath | None = None, **options: Any
    ) -> None:
        if every < 1:
            raise Error("every must be at least 1.")
        inspect.signature(measure).bind(None, input_ids, **options)
        self.input_ids, self.every, self.options = input_ids, every, options
        self._asked = None if folder is None else Path(folder).expanduser()
        self.folder: Path | None = None
        """Where the profiles are, once there is one."""
        self._last_step: int | None = None

    def __call__(self, model: torch.nn.Module, step: int) -> dict[str, float]:
        """gamma, sink_mass and the highest induction_score. Empty between the steps that are measured."""
        return self._record(model, step, Path()) if step % self.every == 0 else {}

    def _record(self, model: torch.nn.Module, step: int, beside: Path) -> dict[str, float]:
        if isinstance(model, torch.nn.parallel.DistributedDataParallel | torch.nn.DataParallel):
            model = model.module
        options: dict[str, Any] = self.options | {"name": f"step-{step}"}
        profile = measure(model, self.input_ids, **options)
        if self.folder is None or (self._last_step is not None and step < self._last_step):
            self.folder = _folder_for(self._asked or beside / "gamma-atlas", step)
        self._last_step = step
        if _writes():
            self.folder.mkdir(parents=True, exist_ok=True)
            profile.save(self.folder / f"step-{step}.safetensors")
        return _metrics(profile)

    def _report(self, args: Any, state: Any, control: Any, model: torch.nn.Module) -> None:
        metrics = self._record(model, state.global_step, Path(args.output_dir))
        state.log_history.append(metrics | {"step": state.global_step})
        # The reporters hear of a log before any callback of the user's does, and none is given their handler.
        frame = inspect.currentframe()
        while frame and not hasattr(frame.f_locals.get("self"), "call_event"):
            frame = frame.f_back
        if frame is None:
            raise Error(
                "this version of Trainer hides its reporters. Call the callback yourself, and log its result."
            )
        frame.f_locals["self"].on_log(args, state, copy.copy(control), metrics)
        self._keep_losses(state)

    def _keep_losses(self, state: Any) -> None:
        if self.folder and _writes():
            state.save_to_json(self.folder / "trainer_state.json")

    def on_train_begin(self, args: Any, state: Any, control: Any, model: torch.nn.Module, **_: Any) -> None:
        self._report(args, state, control, model)

    def on_step_end(self, args: Any, state: Any, control: Any, model: torch.nn.Module, **_: Any) -> None:
        if state.global_step % self.every == 0 or state.global_step >= state.max_steps:
            self._report(args, state, control, model)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._keep_losses(state)

    def __getattr__(self, name: str) -> Callable[..., None]:
        """Trainer's other events. Deriving from its class would make a plain loop need transformers."""
        if not name.startswith("on_"):
            raise AttributeError(name)
        return lambda *_, **__: None
