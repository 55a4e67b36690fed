"""Holds `vidlm-compact` to its targets, beside the same model trained without video."""

import json
import time

from tests.accept.figures import figure, vitreo


def check(scratch):
    start = time.time()
    vitreo("train", "vidlm-compact", "--out", scratch / "run")
    minutes = ((scratch / "run/run.json").stat().st_mtime - start) / 60
    vitreo("train", "vidlm-compact", "--out", scratch / "blind", "--set", "vidlm.video=false")
    seeing, blind = (json.loads((scratch / run / "metrics.json").read_text())["answers"] for run in ("run", "blind"))
    accuracy = seeing["given_clip"]["exact_accuracy"]
    figure("vidlm-compact: minutes to train", minutes, high=45, gates=False)
    figure("vidlm-compact: exact-answer accuracy on clips", accuracy, low=0.75, gates=False)
    figure(
        "vidlm-compact: its lead over the model without video",
        accuracy - blind["given_clip"]["exact_accuracy"],
        low=0.25,
    )
    figure("vidlm-compact: clips found with IoU >= 0.5", seeing["found_clip"]["clips_found"], low=0.7, gates=False)
