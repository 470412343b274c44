"""Copies binaries with the libraries that they need, so that they run on any Linux with glibc."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PREFIX = Path(os.environ["CONDA_PREFIX"])
BINUTILS = PREFIX / "bin/x86_64-conda-linux-gnu-"
STUBBED = ("libggml-blas.so", "libggml-vulkan.so")


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def patchelf(*arguments: str | Path) -> str:
    return output_of(Path(sys.prefix, "bin/patchelf"), *arguments)


class Bundle:
    def __init__(self, libraries: Path, build: Path) -> None:
        self.libraries = libraries
        self._places = (build / "core", build / "ui", PREFIX / "lib")
        self._files: list[Path] = []
        self._sources: set[Path] = set()

    def add(self, source: Path, target: Path | None = None) -> None:
        target = target or self.libraries / source.name
        if target in self._files:
            return
        self._files.append(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.name.startswith(STUBBED):
            stub = Path(__file__).with_name("no_backends.cpp")
            output_of(os.environ["CXX"], "-shared", "-fPIC", "-nostdlib", stub, "-o", target)
            return
        if source.name == "libgomp.so.1":
            # Beside MKL this name is LLVM's OpenMP, which ends a process that has another copy of it.
            source = source.with_name("libgomp.so.1.0.0")
        self._sources.add(source)
        output_of(f"{BINUTILS}strip", "--strip-unneeded", source, "-o", target)
        for name in patchelf("--print-needed", target).split():
            # What is in none of the places is glibc's.
            if found := next((place / name for place in self._places if (place / name).exists()), None):
                self.add(found)

    def link(self, isolated: bool) -> None:
        """Has each file find the others.

        In Python, other modules bring their own libraries of the same names, and the system's C++ library is
        often older than ours. `isolated` renames the libraries, and that one's symbols, to keep them apart.
        """
        renamed = {
            file.name: file.name.replace("lib", "libga-", 1)
            for file in self._files
            if isolated and file.parent == self.libraries and not file.name.startswith("libgamma-atlas")
        }
        listing = output_of(f"{BINUTILS}nm", "-D", "--defined-only", self.libraries / "libstdc++.so.6")
        symbols = set(re.findall(r" [^A] (\w+)", listing))
        with tempfile.NamedTemporaryFile("w") as table:
            table.writelines(f"{symbol} ga{symbol}\n" for symbol in sorted(symbols))
            table.flush()
            for file in self._files:
                needed = patchelf("--print-needed", file).split()
                if isolated and "libstdc++.so.6" in (file.name, *needed):
                    patchelf("--rename-dynamic-symbols", table.name, file)
                changes = [
                    "--force-rpath",
                    "--set-rpath",
                    f"$ORIGIN/{os.path.relpath(self.libraries, file.parent)}",
                ]
                for name in sorted(set(needed) & set(renamed)):
                    changes += ["--replace-needed", name, renamed[name]]
                patchelf(*changes, file)
                if file.name in renamed:
                    patchelf("--set-soname", renamed[file.name], file)
                    file.rename(file.with_name(renamed[file.name]))

    def glibc(self) -> tuple[int, int]:
        """The oldest that will do."""
        listing = output_of(f"{BINUTILS}objdump", "-p", *self._sources)
        return max((int(major), int(minor)) for major, minor in re.findall(r"GLIBC_(\d+)\.(\d+)", listing))

    def copy_licences(self, folder: Path, more: tuple[Path, ...] = ()) -> None:
        """Of every package that gave a file."""
        sources = {
            str(one.relative_to(PREFIX)) for one in (*self._sources, *more) if one.is_relative_to(PREFIX)
        }
        folder.mkdir(parents=True)
        lines = []
        for record in sorted(PREFIX.glob("conda-meta/*.json")):
            package = json.loads(record.read_bytes())
            if sources.isdisjoint(package["files"]):
                continue
            lines.append(
                f"{package['name']} {package['version']}, as conda-forge builds it: {package['license']}\n"
            )
            if (texts := Path(package["link"]["source"], "info/licenses")).is_dir():
                shutil.copytree(texts, folder / package["name"])
        (folder / "LIBRARIES.txt").write_text("".join(lines), encoding="utf-8")
