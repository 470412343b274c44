"""What the functions return."""

import functools
import html
import importlib
import json
import math
import os
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._picture import field_svg

AnyPath: TypeAlias = str | os.PathLike[str]


def encoded(arguments: dict[str, object]) -> str:
    def plain(name: str, value: object) -> object:
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, np.generic | np.ndarray):
            return value.tolist()
        if isinstance(value, list | tuple | range):
            return [plain(name, item) for item in value]
        if isinstance(value, str | int | float | None):
            return value
        advice = " For a torch module, use measure()." if hasattr(value, "named_modules") else ""
        raise TypeError(f"{name} cannot be a {type(value).__name__}.{advice}")

    return json.dumps({name: plain(name, value) for name, value in arguments.items()})


class Rows(list[dict[str, Any]]):
    """A list of dicts that have the same keys."""

    def to_pandas(self) -> Any:
        return importlib.import_module("pandas").json_normalize(self)


def _number(value: float | None) -> float:
    return math.nan if value is None else value


class Profile:
    """One model's attention on one input. `json` is what `gamma-atlas profile --json` prints."""

    def __init__(self, core: _core.Profile) -> None:
        self._core = core
        self.json: dict[str, Any] = json.loads(core.json())

    @property
    def gamma(self) -> float:
        return _number(self.json["pairs"]["gamma"])

    @property
    def ci(self) -> tuple[float, float]:
        """γ's 95% interval over the sequences. It is NaN for a single one."""
        low, high = self.json["pairs"]["ci"] or (math.nan, math.nan)
        return low, high

    @property
    def sink_mass(self) -> float:
        return _number(self.json["sinks"]["mass"])

    @property
    def heads(self) -> Rows:
        return Rows(self.json["heads"])

    @functools.cached_property
    def curves(self) -> NDArray[np.float32]:
        """The mean attention by [layer, head, distance]. It is NaN where a layer has no such head."""
        layers = [
            (number, layer["heads"]) for number, layer in enumerate(self.json["layers"]) if layer["heads"]
        ]
        pairs = [
            np.frombuffer(self._core.pairs(place), np.float32).reshape(heads, -1)
            for place, (_, heads) in enumerate(layers)
        ]
        model = self.json["model"]
        curves = np.full((model["layers"], model["heads"], pairs[0].shape[1]), np.nan, np.float32)
        for (number, heads), own in zip(layers, pairs, strict=True):
            curves[number, :heads] = own
        return curves

    @property
    def answer(self) -> str:
        return self._core.answer()

    @property
    def rank(self) -> str:
        """Its place among the measured models, in a sentence."""
        return self._core.standing()

    @property
    def notes(self) -> list[str]:
        return list(self.json["notes"])

    def to_pandas(self) -> Any:
        return self.heads.to_pandas()

    def refit(self, fit_range: tuple[int, int] | None = None, every_distance: bool = False) -> Self:
        return type(self)(
            self._core.refit(encoded({"fit_range": fit_range, "every_distance": every_distance}))
        )

    def save(self, path: AnyPath, keep_tokens: bool = False) -> None:
        """Without `keep_tokens`, the file holds neither your text nor your folders."""
        self._core.save(Path(path).expanduser(), keep_tokens)

    def add(self) -> Path:
        """Puts it in the library, where the window lists it."""
        return self._core.add()

    def __repr__(self) -> str:
        return "\n".join([f"{self.json['title']}: {self.answer}", *self.notes])

    def _repr_html_(self) -> str:
        text = "".join(f"<p>{html.escape(line)}</p>" for line in repr(self).splitlines())
        return text + field_svg(self.heads, self._core.shown(), self.json["model"]["heads"])


class Result:
    """An experiment's result. `json` is what its command prints, and `result[key]` a part of it."""

    def __init__(self, core: _core.Result) -> None:
        self._core = core
        self.json: dict[str, Any] = json.loads(core.json())

    @classmethod
    def load(cls, path: AnyPath) -> Self:
        return cls(_core.load_result(Path(path).expanduser()))

    def __getitem__(self, key: str) -> Any:
        """A list of dicts comes as Rows."""
        value = self.json[key]
        return Rows(value) if isinstance(value, list) and value and isinstance(value[0], dict) else value

    @property
    def answer(self) -> str:
        return self._core.answer()

    @property
    def details(self) -> str:
        return self._core.details()

    def save(self, path: AnyPath, keep_tokens: bool = False) -> None:
        self._core.save(Path(path).expanduser(), keep_tokens)

    def add(self) -> Path:
        """Puts it in the library, where the window lists it."""
        return self._core.add()

    def __repr__(self) -> str:
        return "\n".join([self.answer, *self.json["notes"]])

    def _repr_html_(self) -> str:
        def line(cells: list[str], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        return "".join(f"<p>{html.escape(text)}</p>" for text in repr(self).splitlines()) + "".join(
            f"<details><summary>{html.escape(name)}</summary><table>{line(columns, 'th')}"
            f"{''.join(line(row, 'td') for row in rows)}</table></details>"
            for name, columns, rows in json.loads(self._core.tables())
        )
