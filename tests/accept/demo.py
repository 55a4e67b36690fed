"""Holds a demo run to its targets. Given a run's directory, it checks that a reduced demo has learnt."""

import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from tests.accept.figures import BIN, figure, finish, vitreo
from tests.accept.importing import ffmpeg


def check_scores(run):
    metrics = json.loads((run / "metrics.json").read_text())
    alone, with_oct, baselines = metrics["microscope"], metrics["microscope_oct"], metrics["baselines"]
    f1 = alone["phase"]["mean_f1"]
    figure("Demo: phase mean F1 from the microscope", f1, low=0.85)
    figure("Demo: its lead over the time-only baseline", f1 - baselines["time_only"]["phase"]["mean_f1"], low=0.15)
    figure("Demo: jaw closure MAE from the microscope", alone["jaw_closure"]["mae"], high=0.15)
    for name in ("mae", "mae_um", "mae_um_within_1mm"):
        share = with_oct["distance"][name] / baselines["constant"]["distance"][name]
        figure(f"Demo: distance {name} with iOCT, over the constant's", share, high=0.5)


def check_reduced_scores(run):
    metrics = json.loads((run / "metrics.json").read_text())
    microscope, with_oct, baselines = metrics["microscope"], metrics["microscope_oct"], metrics["baselines"]
    lead = microscope["phase"]["mean_f1"] - baselines["time_only"]["phase"]["mean_f1"]
    figure("Reduced demo: phase mean F1, less the time-only baseline's", lead, low=0.1)
    for name, metric, scores, bound in (
        ("jaw_closure", "mae", microscope, 0.95),
        ("distance", "mae_um", with_oct, 0.7),
    ):
        ratio = scores[name][metric] / baselines["constant"][name][metric]
        figure(f"Reduced demo: {name} {metric}, over the constant's", ratio, high=bound)


def check_scan_geometries(run, scratch):
    for index, (scans, max_ratio) in enumerate(
        (
            ("size: [256, 256]", 0.7),
            ("size: [512, 1024]", 0.7),
            ("size: [16, 16]", 1),
            ("size: [256, 256], width_mm: 12", 0.7),
            ("size: [256, 256], width_mm: 1", 1),
            ("size: [256, 256], depth_mm: 6", 1),
            ("size: [256, 256], depth_mm: 1", 1),
        )
    ):
        out = scratch / f"scans{index}"
        sets = ("--set", "data.test_sequences=6", "--set", f"scene.oct={{{scans}}}")
        vitreo("eval", run, "--data", "live:tiny", "--out", out, *sets)
        metrics = json.loads((out / "metrics.json").read_text())
        fused, alone = (metrics[method]["distance"] for method in ("microscope_oct", "microscope"))
        name = f"Demo, {scans}: MAE within 1 mm over the microscope's (overall {fused['mae_um'] / alone['mae_um']:.2f})"
        figure(name, fused["mae_um_within_1mm"] / alone["mae_um_within_1mm"], high=max_ratio)


def compute_filled_fraction(run, source, column):
    out = source.with_name(f"{source.name}_predicted")
    vitreo("predict", run, source, "--out", out)
    rows = [row for path in out.glob("*.csv") for row in csv.DictReader(path.read_text().splitlines())]
    return sum(bool(row[column]) for row in rows) / len(rows)


def check_abstention(run, scratch):
    surveys, patterns = scratch / "surveys", scratch / "patterns"
    vitreo("generate", "tiny", "--out", surveys, "--sequences", 12, "--seed", 1, "--set", "procedure.kind=survey")
    figure("Demo: frames of surveys with a distance", compute_filled_fraction(run, surveys, "distance_um"), high=0.05)
    patterns.mkdir()
    for index, source in enumerate(("smptebars", "testsrc2", "mandelbrot", "life", "color=black", "color=white")):
        ffmpeg("-f", "lavfi", "-i", source, "-t", 2, "-pix_fmt", "yuv420p", patterns / f"{index}.mp4")
    figure("Demo: frames of test patterns with a phase", compute_filled_fraction(run, patterns, "phase"), high=0)


def check(scratch):
    run = scratch / "demo"
    start = time.time()
    # As on a new machine, no shader has been compiled yet.
    cold = {**os.environ, "MESA_SHADER_CACHE_DIR": str(scratch / "shaders")}
    subprocess.run([BIN / "vitreo", "demo", "--out", run], check=True, env=cold, stdout=subprocess.DEVNULL)
    figure("Demo: seconds in all", time.time() - start, high=360, gates=False)
    figure("Demo: seconds to its first picture", (run / "preview.png").stat().st_mtime - start, high=15, gates=False)
    check_scores(run)
    check_scan_geometries(run, scratch)
    check_abstention(run, scratch)


if __name__ == "__main__":
    check_reduced_scores(Path(sys.argv[1]))
    finish()
