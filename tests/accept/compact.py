"""Holds the `compact` recipe to its targets. With a run's folder as its argument, it scores that run alone."""

import json
import sys
import tempfile
import time
from pathlib import Path

from tests.accept.figures import figure, finish, vitreo

EYES = 20


def score(run, out, data, *options):
    vitreo("eval", run, "--data", data, "--out", out, "--set", f"data.test_sequences={EYES}", *options)
    return json.loads((out / "metrics.json").read_text())


def check_scores(run, scratch):
    vitreo("generate", "standard", "--out", scratch / "eyes", "--sequences", EYES, "--seed", 1)
    usual = score(run, scratch / "standard", scratch / "eyes")
    # The model sees one frame a second, so for phases and ratios the frames between add little but time.
    shifted = score(run, scratch / "shifted", "live:sparse+shifted")
    alone, both = usual["microscope"], usual["microscope_oct"]["distance"]
    alone_um = alone["distance"]["mae_um_within_1mm"]
    figure("compact: phase mean F1", alone["phase"]["mean_f1"], low=0.95, gates=False)
    figure("compact: the same on shifted", shifted["microscope"]["phase"]["mean_f1"], low=0.85, gates=False)
    figure("compact: jaw closure MAE", alone["jaw_closure"]["mae"], high=0.05, gates=False)
    figure("compact: distance MAE within 1 mm with iOCT, in the scan, um", both["mae_um_in_scan"], high=16, gates=False)
    figure(
        f"compact: share in the scan (the rest: {both['mae_um_out_of_scan']:.0f} um)", both["share_in_scan"], low=0.8
    )
    figure("compact: distance MAE within 1 mm, microscope, um", alone_um, high=140, gates=False)
    figure("compact: its Pearson", alone["distance"]["pearson"], low=0.8)
    for method in ("microscope", "microscope_oct"):
        figure(f"compact: coverage of the 90% interval, {method}", usual[method]["distance"]["coverage_90"], 0.85, 0.95)
    vitreo("generate", "sparse", "--out", scratch / "sparse", "--sequences", EYES, "--seed", 1)
    for scans, bounds in (("blank", {"high": 1.1}), ("noise", {"high": 1.1}), ("shuffled", {"low": 1})):
        spoilt = score(run, scratch / scans, scratch / "sparse", "--scans", scans)
        with_um, without_um = (spoilt[way]["distance"]["mae_um_within_1mm"] for way in ("microscope_oct", "microscope"))
        figure(f"compact: that MAE with {scans} iOCT, over the microscope's", with_um / without_um, **bounds)


def check(scratch):
    start = time.time()
    vitreo("train", "compact", "--out", scratch / "run")
    figure("compact: minutes to train", ((scratch / "run/run.json").stat().st_mtime - start) / 60, high=45, gates=False)
    check_scores(scratch / "run", scratch)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        check_scores(Path(sys.argv[1]), Path(folder))
    finish()
