"""What pip calls to build the module from a checkout. It uses conda-forge's compiler, as ./run does."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    # pip's own path is for its Python, and not for the one that packs.
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables["GAMMA_ATLAS_PACKAGES"] = wheel_directory
    printed = subprocess.check_output([ROOT / "packaging/package", "wheel"], env=variables, text=True)
    return Path(printed.splitlines()[-1]).name
