"""The targets for an H100-class card with 16 cores."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.gpu_training import measure_training
from benchmarks.timing import SENSORS_ONLY, Row, counter, vitreo


def rows(scratch: Path) -> Iterator[Row]:
    if not shutil.which("nvidia-smi"):
        print("There is no NVIDIA GPU, so its rows are left out.")
        return
    mixed_rate = counter("sim_benchmarks", "mixed_batches/256")
    yield Row("standard frames into device memory, in batches that mix 64 eyes", mixed_rate, "frames/s", 25000)
    yield Row("the same with physics and new eyes", counter("sim_benchmarks", "new_operations"), "frames/s", 10000)
    seconds = vitreo("generate", "standard", "--out", scratch / "on the gpu", "--sequences", 96, *SENSORS_ONLY).seconds
    yield Row("generate, 96 standard sequences on disk", 96 * 900 / seconds, "frames/s", 4000)
    yield from measure_training(scratch)
