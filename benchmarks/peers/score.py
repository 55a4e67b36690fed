"""`vitreo score` with NumPy and scikit-learn: TRUTH PREDICTIONS, two folders of tables."""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import accuracy_score, mean_absolute_error, precision_recall_fscore_support

COLUMNS = [("frame", "i8"), ("time_s", "f8"), ("phase", "S32"), ("distance_um", "f8"), ("jaw_closure", "f8")]
OVERLAPS = (0.1, 0.25, 0.5)
Segments = tuple[np.ndarray, np.ndarray, np.ndarray]


def read(path: Path, numbers: dict[bytes, int]) -> tuple[np.ndarray, Segments]:
    """The table, and its segments as labels, starts and ends."""
    table = np.loadtxt(path, COLUMNS, delimiter=",", skiprows=1)
    starts = np.flatnonzero(np.r_[True, table["phase"][1:] != table["phase"][:-1]])
    labels = np.array([numbers.setdefault(name, len(numbers)) for name in table["phase"][starts]])
    return table, (labels, starts, np.r_[starts[1:], len(table)])


def edit_score(truth: np.ndarray, predicted: np.ndarray) -> float:
    row = steps = np.arange(len(predicted) + 1)
    for i, label in enumerate(truth):
        row = np.r_[i + 1, np.minimum(row[1:] + 1, row[:-1] + (predicted != label))]
        row = np.minimum.accumulate(row - steps) + steps
    return float(1 - row[-1] / max(len(truth), len(predicted)))


def matches(truth: Segments, predicted: Segments) -> list[int]:
    (labels, starts, ends), (said, first, last) = truth, (part[:, None] for part in predicted)
    overlap = (np.minimum(ends, last) - np.maximum(starts, first)) / (
        np.maximum(ends, last) - np.minimum(starts, first)
    )
    overlap *= labels == said
    return [len(set(overlap.argmax(1)[overlap.max(1) >= least])) for least in OVERLAPS]


def score(truth: Path, predictions: Path) -> dict[str, float]:
    numbers: dict[bytes, int] = {}
    columns: dict[str, list[np.ndarray]] = {"phase": [], "distance_um": [], "jaw_closure": []}
    edits, matched, segments = [], np.zeros(len(OVERLAPS)), 0
    for path in sorted(truth.iterdir()):
        (real, real_runs), (said, said_runs) = read(path, numbers), read(predictions / path.name, numbers)
        assert np.allclose(real["time_s"], said["time_s"], atol=0.011)
        columns["phase"].append(np.stack([np.repeat(n, ends - starts) for n, starts, ends in (real_runs, said_runs)]))
        for name in ("distance_um", "jaw_closure"):
            columns[name].append(np.stack([real[name], said[name]]))
        edits.append(edit_score(real_runs[0], said_runs[0]))
        matched += matches(real_runs, said_runs)
        segments += len(real_runs[0]) + len(said_runs[0])
    phases, distances, jaws = (np.concatenate(parts, 1) for parts in columns.values())
    precision, recall, f1, _ = precision_recall_fscore_support(*phases, average="macro")
    thirds = np.minimum((3 * jaws[0]).astype(int), 2)
    return {
        "phase/accuracy": accuracy_score(*phases),
        "phase/mean_precision": precision,
        "phase/mean_recall": recall,
        "phase/mean_f1": f1,
        "phase/edit": float(np.mean(edits)),
        **{f"phase/f1_at_{100 * least:.0f}": 2 * n / segments for least, n in zip(OVERLAPS, matched, strict=True)},
        "jaw_closure/mae": float(np.mean(np.bincount(thirds, abs(jaws[0] - jaws[1])) / np.bincount(thirds))),
        "jaw_closure/pearson": np.corrcoef(jaws).item(1),
        "distance/mae_um": mean_absolute_error(*distances),
        "distance/pearson": np.ravel(np.corrcoef(np.clip(distances / 2000, 0, 1)))[1],
    }


if __name__ == "__main__":
    print(json.dumps(score(Path(sys.argv[1]), Path(sys.argv[2]))))
