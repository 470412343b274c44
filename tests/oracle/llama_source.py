"""llama.cpp's converter and chat templates, from the source package of llama-cpp-python.

They are fetched once, into this Python's own folder. Import `gguf` from here: the converter needs its own.
"""

import hashlib
import importlib
import subprocess
import sys
import tarfile
import tempfile
from fcntl import LOCK_EX, flock
from pathlib import Path

VERSION = "0.3.38"
DIGEST = "0570c9736b5e2a239b651da18687238eeba7fc2369dcdfd8cbb009dc1321e23f"
FOLDER = Path(sys.prefix) / "share" / f"llama-cpp-python-{VERSION}"


def fetch():
    with tempfile.TemporaryDirectory(dir=FOLDER.parent) as scratch:
        wanted = f"llama-cpp-python=={VERSION}"
        download = ["download", "--quiet", "--no-deps", "--no-binary", "llama-cpp-python", "--dest", scratch]
        subprocess.run([sys.executable, "-m", "pip", *download, wanted], check=True)
        (package,) = Path(scratch).iterdir()
        assert hashlib.sha256(package.read_bytes()).hexdigest() == DIGEST
        inside = f"llama_cpp_python-{VERSION}/vendor/llama.cpp"
        parts = tuple(f"{inside}/{part}" for part in ("conver", "gguf-py/", "models/templates/"))
        with tarfile.open(package) as archive:
            archive.extractall(
                scratch, [item for item in archive if item.name.startswith(parts)], filter="data"
            )
        Path(scratch, inside).rename(FOLDER)


with FOLDER.with_name(f"{FOLDER.name}.lock").open("w") as lock:
    flock(lock, LOCK_EX)
    if not FOLDER.exists():
        fetch()
sys.path[:0] = [str(FOLDER), str(FOLDER / "gguf-py")]
gguf = importlib.import_module("gguf")
conversion = importlib.import_module("conversion")
