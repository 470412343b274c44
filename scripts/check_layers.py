"""Fails if a file includes one from a folder that its own may not depend on.

docs/development/architecture.md has the order.
"""

import re
import subprocess
import sys
from pathlib import Path

CORE = (
    "base io checkpoint attention model tokenizer hub source corpus decay profile compare outputs atlas "
    "library batch experiments plugins"
)
UI = "plots figures export report work widgets pages shell"
# Each may include itself and what stands before it. The loose files of ui/ are its theme and number formats.
LAYERS = (
    *(f"core/{folder}" for folder in CORE.split()),
    "ui",
    *(f"ui/{folder}" for folder in UI.split()),
    "app",
    "app/drawing",
    "python",
    "packaging",
    "tests",
)
# The experiments that have a view of their own. The others are known only by their descriptors.
SHOWN = {"ui/pages/model": ("plan",), "ui/pages/compare": ("diff", "series"), "ui/report": ("diff", "series")}
# The table of cache types has a row for a plan, and goes by the useful context.
USED = {
    ("core/experiments/cache/cache.cpp", "core/experiments/context/context.h"),
    ("core/experiments/cache/cache.cpp", "core/experiments/plan/plan.h"),
}
ENGINE = ("core/base/", "core/checkpoint/", "core/attention/", "core/model/")
BEYOND_ENGINE = ("core/checkpoint/adapter/", "core/checkpoint/gguf/", "core/checkpoint/quantised/")


def layer_of(path: str) -> str:
    homes = [layer for layer in LAYERS if path.startswith(layer + "/")]
    if not homes:
        sys.exit(f"{path} is in no layer: add its folder to {Path(__file__).name}")
    return max(homes, key=len)


def experiment_of(path: str) -> str | None:
    """The experiment whose code or figures these are."""
    folder = Path(path).parent
    own = str(folder.parent) in ("core/experiments", "ui/figures") and folder.name != "common"
    return folder.name if own and Path("core/experiments", folder.name).is_dir() else None


def allowed(source: str, header: str) -> bool:
    if source.startswith(ENGINE) and not source.startswith(BEYOND_ENGINE):
        return header.startswith(ENGINE)
    if layer_of(source) in ("app", "python") and not header.startswith(("core/", layer_of(source))):
        return False
    known = (None, experiment_of(source), *SHOWN.get(str(Path(source).parent), ()))
    if experiment_of(header) not in known and layer_of(source) != "tests" and (source, header) not in USED:
        return False
    return LAYERS.index(layer_of(header)) <= LAYERS.index(layer_of(source))


def main() -> int:
    files = subprocess.check_output(["git", "ls-files", "*.cpp", "*.h"], text=True).splitlines()
    faults = [
        f"{source} must not include {header}"
        for source in files
        for header in re.findall(
            r'^#include "(\w+/.*)"', Path(source).read_text(encoding="utf-8"), re.MULTILINE
        )
        if not allowed(source, header)
    ]
    sys.stderr.writelines(fault + "\n" for fault in faults)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
