"""What the benchmarks share."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
SENSORS_ONLY = ("--set", "output.streams=[microscope, oct_along, oct_across]")

# PyTorch on a CPU otherwise spends a quarter of its time handing memory back. Vitreo sets the same for itself.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(1 << 30)}


@dataclass
class Row:
    """`ratio` is how many times as fast as the peer Vitreo is. Without a peer, `target` bounds `ours`."""

    name: str
    ours: float
    unit: str
    target: float | None = None
    peer: float | None = None
    ratio: float | None = None

    def __post_init__(self) -> None:
        if self.peer is not None:
            self.ratio = self.ours / self.peer if self.is_rate() else self.peer / self.ours

    def is_rate(self) -> bool:
        return self.unit.endswith("/s") or self.unit == "x real time"

    def __str__(self) -> str:
        text = f"{self.name:72} {self.ours:9.4g} {self.unit:11}"
        if self.ratio is not None:
            text += f" peer {self.peer:9.4g}   {self.ratio:7.2f} x"
        if self.target is None:
            return text
        value, at_least = (self.ours, self.is_rate()) if self.ratio is None else (self.ratio, True)
        met = value >= self.target if at_least else value <= self.target
        return f"{text}   target {'>=' if at_least else '<='} {self.target:g}{'' if met else '   MISSED'}"


@dataclass
class Timed:
    seconds: float
    peak_mib: float
    output: str


def timed(*command: object, environment: dict[str, str] | None = None) -> Timed:
    """A whole process, start-up included."""
    inherited = {name: value for name, value in os.environ.items() if name not in KEEP_MEMORY}
    words = list(map(str, command))
    with tempfile.NamedTemporaryFile("r") as figures:
        measured = [sys.executable, "-I", "-S", str(ROOT / "benchmarks/measure.py"), figures.name, *words]
        ran = subprocess.run(measured, capture_output=True, text=True, cwd=ROOT, env=inherited | (environment or {}))
        if ran.returncode != 0:
            raise SystemExit(f"{' '.join(words)} failed:\n{ran.stderr}")
        seconds, peak_mib = map(float, figures.read().split())
    return Timed(seconds, peak_mib, ran.stdout)


def vitreo(*arguments: object) -> Timed:
    return timed(BUILD / "bin/vitreo", *arguments)


def sets(*assignments: str) -> list[str]:
    return [word for assignment in assignments for word in ("--set", assignment)]


def peer(script: str, *arguments: object, environment: dict[str, str] = KEEP_MEMORY) -> Timed:
    return timed(sys.executable, "-B", "-m", f"benchmarks.peers.{script}", *arguments, environment=environment)


def counters(program: str, name: str) -> dict[str, float]:
    """What one benchmark of a C++ program sets."""
    ran = timed(BUILD / "bin" / program, "--benchmark_format=json", f"--benchmark_filter=^{name}/")
    return dict(json.loads(ran.output)["benchmarks"][0])


def counter(program: str, name: str) -> float:
    return counters(program, name)["value"]
