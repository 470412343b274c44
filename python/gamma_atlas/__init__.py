"""Measures how a transformer's attention falls off with distance. docs/python.md is the manual."""

import importlib
from typing import TYPE_CHECKING, Any

from . import _core
from ._commands import Experiment, load, profile
from ._core import Error
from ._results import Profile, Result, Rows

if TYPE_CHECKING:
    from ._callback import Callback as Callback
    from ._measure import measure as measure
    from ._planned import planned as planned
    from ._watching import attend as attend

__version__ = _core.version

ablate = Experiment("ablate")
cache = Experiment("cache")
context = Experiment("context")
diff = Experiment("diff")
heads = Experiment("heads")
plan = Experiment("plan")
probe = Experiment("probe")
reach = Experiment("reach")
series = Experiment("series")
sweep = Experiment("sweep")
window_cost = Experiment("window-cost")

__all__ = ["Error", "Experiment", "Profile", "Result", "Rows", "load", "profile"]

_NEED_TORCH = {"Callback": "_callback", "attend": "_watching", "measure": "_measure", "planned": "_planned"}


def __getattr__(name: str) -> Any:
    if name not in _NEED_TORCH:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_NEED_TORCH[name]}", __name__), name)
