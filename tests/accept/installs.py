"""Installs a clone in each documented way, removes it, and uses the results from elsewhere."""

import os
import shutil
import subprocess

from tests.accept.figures import BIN, figure

ROOT = BIN.parents[1]
PYTHON = ROOT / ".env/bin/python"
BRIEF_DEMO = [f"--set=stage_{stage}.steps=5" for stage in "abc"] + [
    "--set=data={train_sequences: 2, test_sequences: 1}"
]
SCRIPT = """
import vitreo
frame = vitreo.Simulator("tiny")[0]["microscope"]
print(len(vitreo.load("demo").predict([frame] * 3, fps=2)["phase"]))
"""


def run(*words, **options):
    return subprocess.run(list(map(str, words)), check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def check(scratch):
    clone = scratch / "clone"
    run("git", "clone", "--quiet", ROOT, clone)
    for name in ("wheel", "git"):
        run(PYTHON, "-m", "venv", "--system-site-packages", scratch / name)
    # Each builds in `build` under its copy of the sources, so the three share their objects.
    sloppiness = "pch_defines,time_macros,include_file_mtime,include_file_ctime"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {
        "CMAKE_CXX_COMPILER_LAUNCHER": f"ccache;base_dir={scratch};sloppiness={sloppiness}",
        "SKBUILD_BUILD_DIR": "build",
        "TMPDIR": str(scratch),
    }
    environment.setdefault("CMAKE_BUILD_PARALLEL_LEVEL", str(min(os.cpu_count(), 8)))
    run(PYTHON, "-m", "pip", "wheel", "--no-deps", "-w", scratch, clone, env=environment)
    run(scratch / "wheel/bin/pip", "install", *scratch.glob("*.whl"), env=environment)
    shutil.rmtree(clone / "build")
    run("cmake", "-B", "build", "-G", "Ninja", "-DBUILD_TESTING=OFF", cwd=clone, env=environment)
    run("cmake", "--build", "build", cwd=clone, env=environment)
    run("cmake", "--install", "build", "--prefix", scratch / "cmake", cwd=clone)
    run(scratch / "git/bin/pip", "install", f"git+{clone.as_uri()}", env=environment)
    shutil.rmtree(clone)

    for name in ("cmake", "wheel", "git"):
        elsewhere = {"cwd": scratch / name, "env": {}}
        run(scratch / name / "bin/vitreo", "train", "demo", *BRIEF_DEMO, "--out", "demo", **elsewhere)
        figure(
            f"Installed by {name}: the demo's recipe writes its report",
            (scratch / name / "demo/report.html").exists(),
            low=1,
        )
        if name != "cmake":
            figure(
                f"Installed by {name}: frames that Python renders and predicts",
                int(run(scratch / name / "bin/python", "-c", SCRIPT, **elsewhere)),
                low=3,
            )
