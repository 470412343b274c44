import json
import os
import subprocess
from pathlib import Path

import pytest

ORACLE = Path(os.environ["GAMMA_ATLAS_ORACLE"])


def pytest_runtest_logreport(report):
    """CTest hides the output of a test that passes, and ./run test prints these lines."""
    if report.skipped and "GAMMA_ATLAS_SKIPS" in os.environ:
        with open(os.environ["GAMMA_ATLAS_SKIPS"], "a") as log:
            print(f"SKIP   : {report.nodeid} {report.longrepr[2]}", file=log)


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GAMMA_ATLAS_LIBRARY", str(tmp_path / "library"))


@pytest.fixture
def tiny():
    return ORACLE / "tiny/llama"


@pytest.fixture
def real():
    def folder(name):
        if not (ORACLE / "real" / name / "id.txt").exists():
            pytest.skip(f"{name} could not be downloaded")
        return ORACLE / "real" / name

    return folder


@pytest.fixture
def command():
    def printed(*words):
        line = [os.environ["GAMMA_ATLAS_PROGRAM"], *map(str, words), "--json"]
        return json.loads(subprocess.check_output(line))

    return printed
