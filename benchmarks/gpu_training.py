"""The trainer's targets for an H100-class card with 16 cores."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import harmonic_mean, mean

from benchmarks.timing import Row, peer, vitreo


def read_log_by_stage(run: Path) -> dict[str, list[dict[str, float]]]:
    """Each stage's lines but the first, which includes loading kernels and autotuning."""
    lines = defaultdict(list)
    for line in map(json.loads, (run / "log.jsonl").read_text().splitlines()):
        lines[line["stage"]].append(line)
    return {stage: stage_lines[1:] for stage, stage_lines in lines.items()}


def measure_training(scratch: Path) -> Iterator[Row]:
    for recipe, target_s in (("demo", 30), ("compact", 180), ("paper", None)):
        run = scratch / f"{recipe} on the gpu"
        yield Row(f"train {recipe}, with its evaluation", vitreo("train", recipe, "--out", run).seconds, "s", target_s)
        log = read_log_by_stage(run)
        for stage, lines in log.items():
            wait_percent = 100 * mean(line["data_wait_fraction"] for line in lines)
            yield Row(f"{recipe}: {stage} waits for data", wait_percent, "%", 5)
        if recipe == "paper":
            rate = harmonic_mean([line["samples_per_s"] for line in log["stage_a"]])
            resident_rate = float(peer("resnet_gpu").output)
            yield Row(
                "Stage A of paper, 10,000 eyes; PyTorch on a resident batch", rate, "images/s", 0.9, resident_rate
            )
