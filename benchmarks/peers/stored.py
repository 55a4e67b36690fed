"""Reads a dataset of `tiny` operations for the PyTorch copy of the demo."""

import csv
import json
import re
import tarfile
import zlib
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

COLUMNS = ["jaw_closure", "distance_um", "tip_x_px", "tip_y_px", "oct_tip_row", "oct_surface_row"]
Passage = tuple[float, float, Tensor]


def word_ids(text: str) -> Tensor:
    words = re.findall(r"\w+", text.lower())
    grams = [*words, *(word[:4] + "-" for word in words), *map(" ".join, zip(["", *words], words, strict=False))]
    return torch.tensor([zlib.crc32(gram.encode()) % 4096 for gram in grams])


class Operation:
    """With `keep`, every frame is decoded once; otherwise whenever it is asked for."""

    def __init__(self, folder: Path, phases: list[str], keep: bool) -> None:
        details = json.loads((folder / "sequence.json").read_text())
        with (folder / "labels.csv").open() as file:
            rows = list(csv.DictReader(file))
        self.id, self.fps, self.frames = details["id"], details["fps"], len(rows)
        self.depth_mm = details["oct_um_per_row"] * details["streams"]["oct_along"]["height"] / 1000
        self.labels = torch.tensor([[float(row[name] or "nan") for name in COLUMNS] for row in rows])
        self.phases = torch.tensor([phases.index(row["phase"]) for row in rows])
        self.instruments = [len(row["instrument"]) for row in rows]

        cues = re.findall(r"00:(\d+):(\S+) --> 00:(\d+):(\S+)\n(.+)", (folder / "narration.vtt").read_text())
        narration = [(60 * int(a) + float(b), 60 * int(c) + float(d), word_ids(text)) for a, b, c, d, text in cues]
        with (folder / "keysteps.csv").open() as file:
            steps = [(float(r["start_s"]), float(r["end_s"]), word_ids(r["text"])) for r in csv.DictReader(file)]
        self.levels: list[list[Passage]] = [
            narration,
            steps,
            [(0, self.frames / self.fps, word_ids(details["abstract"]))],
        ]

        self.shard = folder / "frames.tar"
        with tarfile.open(self.shard) as shard:
            self.members = {member.name: (member.offset_data, member.size) for member in shard}
        self.kept: dict[str, np.ndarray] = {}
        if keep:
            self.kept = {"images": self.images(range(self.frames)), "scans": self.scans(range(self.frames))}

    def decode(self, frame: int, stream: str, flags: int) -> np.ndarray:
        offset, size = self.members[f"{self.id}_{frame:06}.{stream}.jpg"]
        return np.asarray(cv2.imdecode(np.fromfile(self.shard, np.uint8, size, offset=offset), flags))

    def images(self, frames: range | list[int]) -> np.ndarray:
        if self.kept:
            return self.kept["images"][frames]
        return np.stack([self.decode(frame, "microscope", cv2.IMREAD_COLOR_RGB) for frame in frames])

    def scans(self, frames: range | list[int]) -> np.ndarray:
        if self.kept:
            return self.kept["scans"][frames]
        streams = ("oct_along", "oct_across")
        return np.stack([np.dstack([self.decode(f, s, cv2.IMREAD_GRAYSCALE) for s in streams]) for f in frames])
