"""`predict` and `score` beside the scripts that they replace. A peer that gives other answers is an error."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.inputs import brief_run, video
from benchmarks.timing import Row, peer, vitreo

VIDEOS, FRAMES, DIFFERENT_VIDEOS = 100, 100_000, 5
PHASES = np.array(["anterior_preparation", "posterior_preparation", "membrane_identification", "membrane_peeling"])


def predict(scratch: Path) -> Iterator[Row]:
    run = brief_run(scratch)
    for seconds in (60, 600):
        film, theirs = video(scratch, seconds), scratch / "theirs.csv"
        ours_s = vitreo("predict", run, film, "--out", scratch / "predicted").seconds
        peer_s = peer("predict", run, film, theirs).seconds
        agreement = json.loads(vitreo("score", scratch / f"predicted/{film.stem}.csv", theirs, "--json").output)
        if agreement["phase"]["accuracy"] < 0.9 or agreement["jaw_closure"]["mae"] > 0.05:
            raise SystemExit(f"the peer of predict gives other answers: {agreement}")
        yield Row(f"predict on {seconds} s of 720p MP4; OpenCV and PyTorch", ours_s, "s", 2, peer_s)


def write_tables(folder: Path, segments: int, seed: int) -> None:
    folder.mkdir()
    random = np.random.default_rng(seed)
    for number in range(DIFFERENT_VIDEOS):
        starts = np.sort(random.integers(FRAMES, size=segments))
        phases = random.choice(PHASES, segments + 1)[np.searchsorted(starts, np.arange(FRAMES))]
        columns = zip(phases, random.uniform(0, 3000, FRAMES), random.random(FRAMES), strict=True)
        lines = [f"{i},{i / 25},{phase},{um:.1f},{jaw:.4f}\n" for i, (phase, um, jaw) in enumerate(columns)]
        (folder / f"{number}.csv").write_text("frame,time_s,phase,distance_um,jaw_closure\n" + "".join(lines))
    for number in range(DIFFERENT_VIDEOS, VIDEOS):
        shutil.copy(folder / f"{number % DIFFERENT_VIDEOS}.csv", folder / f"{number}.csv")


def score(scratch: Path) -> Iterator[Row]:
    truth, predictions = scratch / "truth", scratch / "predictions"
    write_tables(truth, 20, 0)
    write_tables(predictions, 200, 1)
    ours, theirs = vitreo("score", truth, predictions, "--json"), peer("score", truth, predictions)
    for name, value in json.loads(theirs.output).items():
        block, figure = name.split("/")
        if not np.isclose(json.loads(ours.output)[block][figure], value, atol=1e-6):
            raise SystemExit(f"the peer of score gives another {name}")
    yield Row("score on 100 videos of 100,000 frames; NumPy and scikit-learn", ours.seconds, "s", 10, theirs.seconds)
