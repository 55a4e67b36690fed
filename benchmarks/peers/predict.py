"""`vitreo predict` with OpenCV and PyTorch, for a run of the `demo` recipe: RUN VIDEO OUT.csv."""

import csv
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn

from benchmarks.peers.networks import EMBEDDING, GlimpseEncoder, MsTcn, features_of

FPS, STRIDE, SIDE_PX, BATCH = 5, 3, 160, 32


def batches(video: str) -> Iterator[np.ndarray]:
    capture, frames, seen, taken = cv2.VideoCapture(video), [], 0, 0
    native_fps = capture.get(cv2.CAP_PROP_FPS)
    while capture.grab():
        seen += 1
        if seen / native_fps <= taken / FPS + 1e-6:
            continue
        taken += 1
        picture = capture.retrieve()[1]
        left = (picture.shape[1] - len(picture)) // 2
        square = cv2.resize(picture[:, left : left + len(picture)], (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA)
        frames.append(cv2.cvtColor(square, cv2.COLOR_BGR2RGB))
        if len(frames) == BATCH:
            yield np.stack(frames)
            frames = []
    if frames:
        yield np.stack(frames)


@torch.inference_mode()
def predict(run: Path, video: str, out: Path) -> None:
    model = nn.ModuleDict({"image": GlimpseEncoder(), "temporal": MsTcn(2 * (EMBEDDING + 3))}).eval()
    model.load_state_dict(load_file(run / "model.safetensors"), strict=False)
    image = model.image.to(memory_format=torch.channels_last)
    seen = torch.cat([features_of(*image(torch.from_numpy(b).permute(0, 3, 1, 2) / 255)[:2]) for b in batches(video)])
    features, answers = torch.cat([seen, 0 * seen], 1), torch.empty(len(seen), 4)
    for first in range(STRIDE):
        logits, estimates = model.temporal(features[first::STRIDE].T[None])
        confidence, phase = logits[-1, 0].softmax(0).max(0)
        jaw, distance_um = estimates[0, 0].clamp(0, 1), 400 * (2 * estimates[0, 1]).sinh()
        answers[first::STRIDE] = torch.stack([phase, confidence, distance_um, jaw], 1)
    names = json.loads((run / "run.json").read_text())["phases"]
    with out.open("w") as file:
        table = csv.writer(file)
        table.writerow(["frame", "time_s", "phase", "phase_confidence", "distance_um", "jaw_closure"])
        table.writerows([i, i / FPS, names[int(row[0])], *row[1:]] for i, row in enumerate(answers.tolist()))


if __name__ == "__main__":
    predict(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
