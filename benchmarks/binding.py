"""The Python package beside the same work in C++."""

import time
from collections.abc import Iterator
from pathlib import Path

import vitreo
from benchmarks.inputs import dataset
from benchmarks.timing import Row, counter


def frames_a_second(frames: vitreo.Simulator | vitreo.Dataset) -> float:
    frames[0]
    start = time.perf_counter()
    return sum(1 for _ in frames) / (time.perf_counter() - start)


def rows(scratch: Path) -> Iterator[Row]:
    for seconds in (3, 30):
        ours = frames_a_second(vitreo.Simulator("standard", 0, 2, settings={"procedure.duration_s": seconds}))
        in_cpp = counter("sim_benchmarks", f"whole_operations/{seconds}")
        yield Row(f"vitreo.Simulator, two operations of {seconds} s; C++", ours, "frames/s", 0.95, in_cpp)
    for sequences in (3, 30):
        stored = vitreo.Dataset(dataset(scratch, "tiny", sequences, 4))
        yield Row(f"vitreo.Dataset, {sequences} tiny sequences", frames_a_second(stored), "frames/s")
    operation = vitreo.Operation()
    operation.step((1, 0, 2))
    start = time.perf_counter()
    for step in range(100):
        operation.step((1, 0, 2 - step / 100))
    yield Row("vitreo.Operation, step by step", 100 / (time.perf_counter() - start), "frames/s")
