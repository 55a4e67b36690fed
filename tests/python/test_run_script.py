"""`./run env`, with a mock installer and a mock nvidia-smi."""

import shutil
import subprocess

import pytest

from tests.python.conftest import ROOT

INSTALLER = """#!/bin/bash
prefix=$6 specification=$8
echo "$CONDA_OVERRIDE_CUDA" >>installations.log
mkdir -p "$prefix/conda-meta"
[[ -e fail ]] && exit 1
[[ $(<"$specification") =~ cuda(1[23]) ]] && touch "$prefix/conda-meta/cuda-version-${BASH_REMATCH[1]}.0.json"
exit 0
"""


@pytest.fixture
def run_env(tmp_path):
    for directory in ("tools", "bin"):
        (tmp_path / directory).mkdir()
    for name in ("run", "environment.yml", "tools/environment.sh"):
        shutil.copy(ROOT / name, tmp_path / name)
    for name, script in (("micromamba", INSTALLER), ("nvidia-smi", '#!/bin/bash\n[[ -n $GPUS ]] && echo "$GPUS"\n')):
        (tmp_path / "bin" / name).write_text(script)
        (tmp_path / "bin" / name).chmod(0o755)

    def run(*arguments, gpus=""):
        environment = {"PATH": f"{tmp_path}/bin:/usr/bin:/bin", "GPUS": gpus}
        return subprocess.run(
            ["./run", "env", *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return run


@pytest.mark.parametrize(
    ("gpus", "expected"),
    [("", "cpu"), ("580.1, 9.0", "cuda13"), ("570.1, 9.0", "cuda12"), ("580.1, 9.0\n580.1, 7.0", "cuda12")],
)
def test_the_first_choice_is_kept_on_other_nodes(run_env, tmp_path, gpus, expected):
    for node_gpus in (gpus, "", "580.1, 9.0"):
        assert run_env(gpus=node_gpus).stdout.startswith(f"{expected}: ")
    assert len((tmp_path / "installations.log").read_text().splitlines()) == 1


def test_switching_keeps_the_old_environment_and_a_failure_changes_nothing(run_env, tmp_path):
    run_env()
    cpu_prefix = (tmp_path / ".env").resolve()
    assert "./run env cuda13" in run_env(gpus="580.1, 9.0").stderr
    (tmp_path / "fail").touch()
    assert run_env("cuda12").returncode == 1
    assert (tmp_path / ".env").resolve() == cpu_prefix
    (tmp_path / "fail").unlink()
    assert run_env("cuda12").stdout.startswith("cuda12: ")
    assert (cpu_prefix / ".specification").exists()
    assert run_env("cpu").stdout == f"cpu: {cpu_prefix}\n"
    assert (tmp_path / "installations.log").read_text().splitlines() == ["", "12.9", "12.9"]
    assert run_env("cuda9").returncode == 2
