#!/usr/bin/env python3
"""Writes the built-in instrument meshes to assets/instruments/.

Each is modelled at 25 gauge in millimetres, with its tip at the origin and its shaft along +z. Jaws are closed, and
open along x.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

SHAFT_RADIUS = 0.255
SHAFT_END = 34.0


@dataclass(frozen=True)
class Ring:
    """An elliptical cross-section."""

    z: float
    radius_x: float
    radius_y: float
    x: float = 0.0
    y: float = 0.0


@dataclass(frozen=True)
class Part:
    name: str
    rings: Sequence[Ring]
    sides: int = 12


def turned(name: str, outline: Sequence[tuple[float, float]], sides: int = 12) -> Part:
    """A solid of revolution from (z, radius) pairs."""
    return Part(name, [Ring(z, radius, radius) for z, radius in outline], sides)


def shaft(start: float, nose: Sequence[tuple[float, float]] = ()) -> Part:
    return turned("shaft", [*nose, (start, SHAFT_RADIUS), (SHAFT_END, SHAFT_RADIUS)])


def forceps(outline: Sequence[tuple[float, float, float, float]]) -> list[Part]:
    """Two mirrored jaws from (z, distance from the axis, half thickness, half width), and their sleeve."""
    jaws = [
        Part(name, [Ring(z, thickness, width, side * offset) for z, offset, thickness, width in outline], 6)
        for name, side in (("jaw_a", 1), ("jaw_b", -1))
    ]
    sleeve = outline[-1][0] - 0.15
    return [*jaws, shaft(sleeve + 0.12, [(sleeve, 0.21)])]


def end_gripping_forceps() -> list[Part]:
    return forceps(
        [
            (0.0, 0.035, 0.035, 0.05),
            (0.12, 0.05, 0.05, 0.07),
            (0.4, 0.15, 0.042, 0.075),
            (1.0, 0.23, 0.045, 0.09),
            (1.7, 0.18, 0.052, 0.11),
            (2.6, 0.09, 0.08, 0.16),
        ]
    )


def ilm_forceps() -> list[Part]:
    return forceps(
        [
            (0.0, 0.03, 0.03, 0.04),
            (0.25, 0.04, 0.04, 0.05),
            (0.6, 0.12, 0.038, 0.06),
            (1.1, 0.19, 0.042, 0.08),
            (1.8, 0.16, 0.052, 0.11),
            (2.6, 0.09, 0.08, 0.16),
        ]
    )


def dye_cannula() -> list[Part]:
    return [turned("tip", [(0.0, 0.15), (1.6, 0.16)]), shaft(1.6, [(1.5, 0.2)])]


def injection_cannula() -> list[Part]:
    return [turned("tip", [(0.0, 0.05), (3.2, 0.05)], 8), shaft(3.8, [(3.0, 0.09)])]


def cutter() -> list[Part]:
    nose = [Ring(0.0, 0.16, 0.16), Ring(0.08, SHAFT_RADIUS, SHAFT_RADIUS), Ring(0.2, SHAFT_RADIUS, SHAFT_RADIUS)]
    port = [Ring(z, 0.23, 0.11, y=-0.14) for z in (0.24, 0.58)]
    rest = [Ring(z, SHAFT_RADIUS, SHAFT_RADIUS) for z in (0.62, SHAFT_END)]
    return [Part("shaft", [*nose, *port, *rest])]


def scraper() -> list[Part]:
    tongue = [Ring(0.0, 0.1, 0.03), Ring(0.15, 0.19, 0.04), Ring(1.0, 0.19, 0.09), Ring(2.1, 0.18, 0.18)]
    return [Part("tongue", tongue, 8), shaft(2.0)]


def laser_probe() -> list[Part]:
    return [shaft(3.2, [(0.0, 0.17), (3.0, 0.17)])]


def light_pipe() -> list[Part]:
    return [shaft(0.1, [(0.0, 0.2)])]


def trocar() -> list[Part]:
    """The blade, the hub that stays in the sclera, and the handle."""
    return [
        turned("inserter", [(0.0, 0.02), (1.2, 0.27), (5.0, 0.3), (5.1, 0.85), (6.5, 0.85), (8.0, 1.5), (SHAFT_END, 2)])
    ]


def to_obj(parts: Sequence[Part]) -> str:
    lines = ["# Written by tools/make_instruments.py"]
    first = 1
    for part in parts:
        lines.append(f"o {part.name}")
        # The end rings are doubled, so that the caps do not round off the shading of the sides.
        rings = [part.rings[0], *part.rings, part.rings[-1]]
        for ring in rings:
            for side in range(part.sides):
                angle = 2 * math.pi * side / part.sides
                x, y = ring.x + ring.radius_x * math.cos(angle), ring.y + ring.radius_y * math.sin(angle)
                lines.append(f"v {round(x, 4) + 0.0:g} {round(y, 4) + 0.0:g} {ring.z:g}")
        loops = [[first + i * part.sides + side for side in range(part.sides)] for i in range(len(rings))]
        faces = [loops[0][::-1], loops[-1]]
        for near, far in pairwise(loops[1:-1]):
            faces += [[near[side - 1], near[side], far[side], far[side - 1]] for side in range(part.sides)]
        lines += ["f " + " ".join(map(str, face)) for face in faces]
        first += len(rings) * part.sides
    return "\n".join(lines) + "\n"


def main() -> None:
    folder = Path(__file__).resolve().parent.parent / "assets" / "instruments"
    makers: list[Callable[[], list[Part]]] = [
        end_gripping_forceps,
        ilm_forceps,
        dye_cannula,
        injection_cannula,
        cutter,
        scraper,
        laser_probe,
        light_pipe,
        trocar,
    ]
    for make in makers:
        (folder / f"{make.__name__}.obj").write_text(to_obj(make()))


if __name__ == "__main__":
    main()
