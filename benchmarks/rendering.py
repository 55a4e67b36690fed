"""The simulator beside MuJoCo and Blender."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import ROOT, SENSORS_ONLY, Row, counter, counters, peer, timed, vitreo


def mujoco(scratch: Path, side_px: int) -> float:
    environment = {"MUJOCO_GL": "egl", "EGL_PLATFORM": "surfaceless"}
    if not shutil.which("nvidia-smi"):
        environment["__EGL_VENDOR_LIBRARY_DIRS"] = f"{sys.prefix}/share/glvnd/egl_vendor.d"
    return float(peer("mujoco_scene", side_px, scratch / "mujoco.png", environment=environment).output)


def blender() -> float:
    output = timed(
        "blender",
        "--background",
        "--python",
        ROOT / "benchmarks/peers/blender_scene.py",
        environment={"PATH": "/usr/bin"},
    ).output
    return float(output.split("\nframes/s ")[1].split()[0])


def profile_shaders(_scratch: Path) -> Iterator[Row]:
    for name, microseconds in counters("sim_benchmarks", "shader_profile/standard").items():
        if ".comp" in name or name == "fill":
            yield Row(f"device time for a standard frame: {name}", microseconds, "µs")


def rows(scratch: Path) -> Iterator[Row]:
    vitreo("preview", "--out", scratch / "warm.png")  # fills the driver's shader cache, as any earlier use would have
    small, large = (counter("sim_benchmarks", f"frames/microscope_{side}") for side in (336, 1024))
    bare = mujoco(scratch, 336)
    yield Row("microscope at 336x336 while peeling, into memory; MuJoCo", small, "frames/s", 2, bare)
    yield Row("microscope at 1024x1024 while peeling, into memory; MuJoCo", large, "frames/s", 2, mujoco(scratch, 1024))
    if Path("/usr/bin/blender").exists():
        yield Row("microscope at 336x336; Blender Cycles at 16 samples", small, "frames/s", 300, blender())
    else:
        print("Blender is not installed, so its row is left out.")
    seconds = vitreo("generate", "standard", "--out", scratch / "generated", "--sequences", 4, *SENSORS_ONLY).seconds
    yield Row("generate, standard frames on disk; MuJoCo's bare image", 4 * 900 / seconds, "frames/s", 2, bare)
    with_masks_s = vitreo("generate", "standard", "--out", scratch / "with masks", "--sequences", 4).seconds
    yield Row("the same with the three masks", 4 * 900 / with_masks_s, "frames/s")
    on_demand = counter("sim_benchmarks", "mixed_batches/64")
    yield Row(
        "standard frames on demand, in batches that mix 64 eyes; generate", on_demand, "frames/s", 1, 4 * 900 / seconds
    )
    yield Row("standard frames while peeling, into memory", counter("sim_benchmarks", "frames/standard"), "frames/s")
    yield Row("a new eye, to its first standard frame", counter("sim_benchmarks", "new_eye"), "s", 0.5)
    yield Row("physics and surgeon, one core", counter("sim_benchmarks", "peeling_physics"), "x real time", 10)
