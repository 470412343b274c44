"""refresh.py SCRIPT FOLDER runs an oracle's script, unless the folder already has its answers."""

import hashlib
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
INPUTS = (
    *sorted(path for path in HERE.iterdir() if path.is_file()),
    HERE.parents[1] / "LICENSE",
    *sorted((HERE.parents[1] / "data" / "documents").iterdir()),
)


def is_whole(folder):
    """A model that could not be had is tried again, as is one that has left the Hugging Face cache."""
    return folder.is_dir() and all(
        path.exists() and path.name not in ("skip.txt", "offline.txt") for path in folder.rglob("*")
    )


def main(script, folder):
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in INPUTS)).hexdigest()
    stamp = folder.with_suffix(".digest")
    if stamp.exists() and stamp.read_text() == digest and is_whole(folder):
        return
    stamp.unlink(missing_ok=True)
    subprocess.run([sys.executable, script, folder], check=True)
    stamp.write_text(digest)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
