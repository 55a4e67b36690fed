"""Simulated retinal surgery, stored datasets and trained runs. docs/python.md is the manual."""

from vitreo._sources import Failure, InputError
from vitreo._sources import version as __version__
from vitreo.frames import Dataset, Frame, Sequence, Simulator
from vitreo.runs import Run, load
from vitreo.steering import Operation

__all__ = [
    "Dataset",
    "Failure",
    "Frame",
    "InputError",
    "Operation",
    "Run",
    "Sequence",
    "Simulator",
    "__version__",
    "load",
]
