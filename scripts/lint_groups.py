"""Prints clang-tidy's work for the C++ files on stdin, a line for each run: OVERLAY, then a MARK and a FILE
for each of its files. A file that has its mark has passed before, and is left out.

Most of a run goes on the headers, so the files of one folder that have the same flags are checked as one
text, which the overlay puts in the place of the first. So are test programs, several at a time, each in a
namespace of its own. A file on its own has the overlay "-".
"""

import functools
import hashlib
import json
import re
import sys
from collections import defaultdict
from pathlib import Path

# The build compiles these folders as one file too, so no names in them clash.
GROUPED = re.compile(r"(app|ui|core(?!/plugins|/model/torch|.*/cpu/)|tests/support)/")
TEST_PROGRAM = re.compile(r"(tests/\w+)/.*/test_\w+\.cpp")
MOST_TEST_PROGRAMS = 8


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


def digest_of(file: str, common: bytes) -> str:
    """It changes with whatever the verdict could: the file, our headers that it reaches, flags and tools."""
    digest = hashlib.sha256(common)
    for source in sorted(reached_from(file)):
        digest.update(source.encode() + Path(source).read_bytes())
    return digest.hexdigest()


def part_of(file: str) -> str:
    text = Path(file).read_text(encoding="utf-8")
    if not TEST_PROGRAM.fullmatch(file):
        return text
    includes = [line for line in re.findall(r"^#include .*\n", text, re.MULTILINE) if ".moc" not in line]
    body = re.sub(r"^(#include |QTEST_\w*MAIN).*", "", text, flags=re.MULTILINE)
    return f"{''.join(includes)}namespace {Path(file).stem} {{\n{body}}}\n"


def group_of(file: str, flags: str) -> str:
    if test := TEST_PROGRAM.fullmatch(file):
        return test[1] + re.sub(r" -isystem /build/\S*", "", flags)
    folder = re.sub(r"^(ui/[^/]+)/.*", r"\1", str(Path(file).parent))
    return f"{folder} {flags}" if GROUPED.match(file) else file


def overlay_of(files: list[str], folder: Path) -> Path:
    text = folder / files[0].replace("/", "-")
    text.write_text("".join(map(part_of, files)), encoding="utf-8")
    root = {"type": "file", "name": str(Path(files[0]).resolve()), "external-contents": str(text.resolve())}
    overlay = text.with_suffix(".yaml")
    overlay.write_text(
        json.dumps({"version": 0, "use-external-names": False, "roots": [root]}), encoding="utf-8"
    )
    return overlay


def main(together: bool, marks: Path, database: Path, settings: list[Path]) -> None:
    """`database` is a compile_commands.json, and `settings` are files that bear on every verdict."""
    root = f"{Path.cwd()}"
    flags = {
        entry["file"].removeprefix(root + "/"): entry["command"].replace(root, "").partition(" -o ")[0]
        for entry in json.loads(database.read_text(encoding="utf-8"))
    }
    common = b"".join(path.read_bytes() for path in settings)
    groups: dict[str, dict[str, Path]] = defaultdict(dict)
    for file in sys.stdin.read().split():
        own = flags.get(file, "")
        if not (mark := marks / digest_of(file, common + own.encode())).exists():
            name = group_of(file, own) if together else file
            while TEST_PROGRAM.fullmatch(file) and len(groups[name]) == MOST_TEST_PROGRAMS:
                name += "+"
            groups[name][file] = mark
    # The longest go first, so that the cores end together.
    for group in sorted(groups.values(), key=lambda files: -sum(Path(file).stat().st_size for file in files)):
        overlay = overlay_of(list(group), database.parent) if len(group) > 1 else "-"
        print(overlay, *(f"{mark.name} {file}" for file, mark in group.items()))


if __name__ == "__main__":
    main(sys.argv[1] == "1", Path(sys.argv[2]), Path(sys.argv[3]), [Path(name) for name in sys.argv[4:]])
