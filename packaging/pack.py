"""pack.py wheel|archive BUILD OUT: packs what is built, and prints the file's path."""

import base64
import hashlib
import re
import shutil
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path

from libraries import PREFIX, Bundle

ROOT = Path(__file__).resolve().parents[1]
VERSION = re.findall(r"GammaAtlas VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text(encoding="utf-8"))[0]
QT_PLUGINS = (
    "platforms/libqxcb.so",
    "platforms/libqoffscreen.so",
    "platforminputcontexts/libcomposeplatforminputcontextplugin.so",
    "iconengines/libqsvgicon.so",
    "imageformats/libqsvg.so",
)


def add_plugins(bundle: Bundle, build: Path, *names: str) -> None:
    for name in names:
        bundle.add(build / f"core/libgamma-atlas-{name}.so")


def wheel(build: Path, stage: Path, out: Path) -> Path:
    package, info = stage / "gamma_atlas", stage / f"gamma_atlas-{VERSION}.dist-info"
    shutil.copytree(ROOT / "python/gamma_atlas", package, ignore=shutil.ignore_patterns("__pycache__"))
    bundle = Bundle(package / "lib", build)
    for binding in (build / "python/gamma_atlas").glob("_core.*.so"):
        bundle.add(binding, package / binding.name)
    add_plugins(bundle, build, "archive", "llama")
    bundle.link(isolated=True)
    bundle.copy_licences(info / "licenses")
    shutil.copy(ROOT / "LICENSE", info / "licenses")

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    tag = "py3-none-manylinux_{}_{}_x86_64".format(*bundle.glibc())
    metadata = [
        "Metadata-Version: 2.4",
        f"Name: {project['name']}",
        f"Version: {VERSION}",
        f"Summary: {project['description']}",
        f"License-Expression: {project['license']}",
        f"Requires-Python: {project['requires-python']}",
        *(f"Requires-Dist: {need}" for need in project["dependencies"]),
        "Description-Content-Type: text/markdown",
        "",
        (ROOT / "docs/python.md").read_text(encoding="utf-8"),
    ]
    (info / "METADATA").write_text("\n".join(metadata), encoding="utf-8")
    (info / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: gamma-atlas\nRoot-Is-Purelib: false\nTag: {tag}\n"
    )

    path = out / f"gamma_atlas-{VERSION}-{tag}.whl"
    record = []
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
        for file in sorted(filter(Path.is_file, stage.rglob("*"))):
            data, name = file.read_bytes(), file.relative_to(stage)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            record.append(f'"{name}",sha256={digest},{len(data)}\n')
            packed.write(file, name)
        packed.writestr(f"{info.name}/RECORD", "".join(record) + f"{info.name}/RECORD,,\n")
    return path


def archive(build: Path, stage: Path, out: Path) -> Path:
    home = stage / f"gamma-atlas-{VERSION}"
    shutil.copytree(ROOT / "packaging/archive", home)
    bundle = Bundle(home / "lib", build)
    bundle.add(build / "bin/gamma-atlas", home / "libexec/gamma-atlas")
    add_plugins(bundle, build, "archive", "llama", "onednn", "parquet", "drawing")
    for plugin in QT_PLUGINS:
        bundle.add(PREFIX / "lib/qt6/plugins" / plugin, home / "plugins" / plugin)
    bundle.link(isolated=False)
    shutil.copytree(PREFIX / "fonts", home / "share/fonts")
    shutil.copytree(PREFIX / "etc/fonts/conf.d", home / "share/conf.d")
    bundle.copy_licences(home / "licences", tuple((PREFIX / "fonts").iterdir()))
    shutil.copytree(ROOT / "docs", home / "docs")
    for name in ("LICENSE", "CHANGELOG.md"):
        shutil.copy(ROOT / name, home)
    for name in ("gamma-atlas.desktop", "icons/gamma-atlas.svg"):
        shutil.copy(ROOT / "resources" / name, home / "share")

    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        return member.replace(uid=0, gid=0, uname="", gname="", deep=False)

    path = out / f"{home.name}-linux-x86_64.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=6) as packed:
        packed.add(home, home.name, filter=anonymous)
    return path


def main(kind: str, build: Path, out: Path) -> None:
    pack, most = {"wheel": (wheel, 60e6), "archive": (archive, 150e6)}[kind]
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as stage:
        path = pack(build, Path(stage), out)
    if (size := path.stat().st_size) > most:
        sys.exit(f"error: {path} has {size / 1e6:.0f} MB, and may have {most / 1e6:.0f}.")
    print(path)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
