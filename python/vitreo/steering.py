"""An operation whose instrument the caller moves."""

import os
from collections.abc import Iterable

from vitreo import _sources
from vitreo.frames import Frame
from vitreo.settings import Settings, assignments


class Operation:
    """The eye of one sequence of a scene and seed, made ready for peeling or injection."""

    def __init__(
        self, scene: str | os.PathLike[str] = "standard", seed: int = 0, sequence: int = 0, *, settings: Settings = None
    ) -> None:
        self._steered = _sources.Steered(_sources.load_scene(os.fspath(scene), assignments(settings)), seed, sequence)

    def step(self, tip_mm: Iterable[float], jaw_closure: float = 0.0) -> Frame:
        """Moves the tip there during one frame, and returns that frame with the `events` on the way.

        The place is in millimetres from the fovea, with z up. The first step starts there.
        """
        pixels, labels, events = self._steered.step(list(map(float, tip_mm)), float(jaw_closure))
        return {name: values[0] for name, values in (labels | pixels).items()} | {"events": events}
