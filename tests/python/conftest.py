"""Tests of the Python package, and of what other tools make of Vitreo's files. `./run examples` runs them."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHORT = {"procedure": {"duration_s": 12}, "microscope.size": [96, 64]}
SHORT_SETS = ["--set", "procedure.duration_s=12", "--set", "microscope.size=[96, 64]"]
FEW_STEPS = [word for stage in "abc" for word in ("--set", f"stage_{stage}.steps=10")] + ["--set", "input.image_px=64"]


def command(*arguments, cwd=None, status=0):
    done = subprocess.run([ROOT / "build/bin/vitreo", *map(str, arguments)], capture_output=True, text=True, cwd=cwd)
    assert done.returncode == status, done.stderr
    return done.stdout if status == 0 else done.stderr


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored") / "data"
    command("generate", "tiny", *SHORT_SETS, "--set", "output.image_format=png", "--sequences", 3, "--out", folder)
    return folder


@pytest.fixture(scope="session")
def run(data):
    command("train", "--data", data, "--out", data.parent / "run", *FEW_STEPS)
    return data.parent / "run"
