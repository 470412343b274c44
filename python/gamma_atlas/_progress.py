"""Long work that shows its progress, and that Ctrl+C stops."""

import concurrent.futures
import html
import importlib
import sys
import time
from collections.abc import Callable
from typing import Any, TypeVar

from . import _core

T = TypeVar("T")


def _in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


class Bar:
    """In a notebook or a terminal, from the first half second on. It leaves nothing behind."""

    def __init__(self) -> None:
        self._due = time.monotonic() + 0.5
        self._shown = False
        self._output: Any = None

    def show(self, stage: str, fraction: float) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + 0.2
        self._shown = True
        stage = "".join(filter(str.isprintable, stage))
        self._draw(
            f'<progress value="{fraction:.3f}"></progress> {html.escape(stage)}', f"{fraction:4.0%} {stage}"
        )

    def close(self) -> None:
        if self._shown:
            self._draw("", "")

    def _draw(self, markup: str, line: str) -> None:
        if _in_notebook():
            display = importlib.import_module("IPython.display")
            if self._output is None:
                self._output = display.display(display.HTML(markup), display_id=True)
            else:
                self._output.update(display.HTML(markup))
        elif sys.stderr.isatty():
            print(f"\r\033[K{line}", end="", file=sys.stderr, flush=True)


def watched(work: Callable[[_core.Watch], T]) -> T:
    """The core works on another thread, as only this one hears of signals."""
    watch, bar = _core.Watch(), Bar()
    with concurrent.futures.ThreadPoolExecutor(1) as worker:
        try:
            future = worker.submit(work, watch)
            while not concurrent.futures.wait([future], 0.1).done:
                bar.show(*watch.progress())
        finally:
            watch.stop()
            bar.close()
    return future.result()
