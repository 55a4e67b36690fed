"""Reads generated datasets as a user's own loader would, with none of Vitreo's code."""

import io
import json
import tarfile

import numpy as np
from PIL import Image

from tests.accept.figures import figure, vitreo


def frames_of(sequence):
    with tarfile.open(sequence / "frames.tar") as shard:
        frame = {}
        for member in shard:
            data = shard.extractfile(member).read()
            if member.name.endswith(".json"):
                yield json.loads(data), frame
                frame = {}
            else:
                frame[member.name.split(".")[1]] = np.asarray(Image.open(io.BytesIO(data)))


def check_labels_against_pixels(scratch):
    tip_errors, row_errors = [], []
    for scene in ("standard", "shifted", "tiny"):
        data = scratch / f"masks_{scene}"
        kinds = "procedure={fps: 1, kind: {choice: [erm_peel, subretinal_injection], weights: [4, 1]}}"
        vitreo(
            "generate",
            scene,
            "--out",
            data,
            "--sequences",
            12,
            "--set",
            kinds,
            "--set",
            "output.streams=microscope_mask",
        )
        classes = json.loads((data / "manifest.json").read_text())["mask_classes"]
        for sequence in (data / "sequences").iterdir():
            um_per_row = json.loads((sequence / "sequence.json").read_text())["oct_um_per_row"]
            for labels, images in frames_of(sequence):
                for tip in ("jaw_a", "jaw_b") if labels["instrument"] == "forceps" else ("tip",):
                    if labels[f"{tip}_x_px"] is not None:
                        rows, columns = np.nonzero(images["microscope_mask"] == classes[labels["instrument"]])
                        tip_errors.append(
                            np.hypot(columns - labels[f"{tip}_x_px"], rows - labels[f"{tip}_y_px"]).min(initial=99)
                        )
                tip_row, surface_row = labels["oct_tip_row"], labels["oct_surface_row"]
                if None not in (tip_row, surface_row) and labels["distance_um"] >= 0 and not labels["air"]:
                    row_errors.append(abs(surface_row - tip_row - labels["distance_um"] / um_per_row))
    figure(f"Furthest of {len(tip_errors)} tips from its mask (px)", max(tip_errors), high=2)
    figure(f"Worst of {len(row_errors)} distances against its B-scan rows (rows)", max(row_errors), high=1)


def check_repeatability(scratch):
    sequences = []
    for count, threads in ((4, 1), (40, 2)):
        data = scratch / f"run_of_{count}"
        vitreo("generate", "--out", data, "--sequences", count, "--threads", threads, "--set", "procedure.fps=0.3")
        sequences.append({path.name: path.read_bytes() for path in (data / "sequences/seq00003").iterdir()})
    differing = sum(sequences[0][name] != sequences[1][name] for name in sequences[0])
    figure("Files of sequence 3 that differ: 4 on one thread, 40 on two", differing, high=0)


def check(scratch):
    check_labels_against_pixels(scratch)
    check_repeatability(scratch)
