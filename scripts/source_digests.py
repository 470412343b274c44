"""Prints "DIGEST FILE" for each C++ file on stdin. The digest changes with whatever clang-tidy's verdict
on the file could: the file, the headers of ours that it reaches, the build's flags and the tools."""

import functools
import hashlib
import json
import re
import sys
from pathlib import Path


@functools.cache
def included_by(file: str) -> list[str]:
    names = re.findall(r'^#include "(.*)"', Path(file).read_text(encoding="utf-8"), re.MULTILINE)
    return [name for name in names if Path(name).exists()]


def reached_from(file: str) -> set[str]:
    reached, waiting = set(), [file]
    while waiting:
        if (current := waiting.pop()) not in reached:
            reached.add(current)
            waiting += included_by(current)
    return reached


def main(database: Path, settings: list[Path]) -> None:
    """`database` is a compile_commands.json, and `settings` are files that bear on every verdict."""
    root = f"{Path.cwd()}"
    commands = {
        entry["file"].removeprefix(root + "/"): entry["command"].replace(root, "")
        for entry in json.loads(database.read_text(encoding="utf-8"))
    }
    common = b"".join(path.read_bytes() for path in settings)
    for file in sys.stdin.read().split():
        digest = hashlib.sha256(common + commands.get(file, "").encode())
        for source in sorted(reached_from(file)):
            digest.update(source.encode() + Path(source).read_bytes())
        print(digest.hexdigest(), file)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
