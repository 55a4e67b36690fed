"""Opens the viewer and the reports from disk in headless Chromium. Screenshots go to build/pages/."""

import html
import json
import re
import subprocess
from pathlib import Path

from benchmarks.inputs import brief_run, dataset
from tests.accept.figures import BIN, figure, vitreo

TRAP = "</script><img src=x onerror=document.write(1)>"


def opened(page):
    shots = BIN.parent / "pages"
    shots.mkdir(exist_ok=True)
    probe = f"<head><script>{{{Path(__file__).with_suffix('.js').read_text()}}}</script>"
    driven = page.with_name("driven.html")
    driven.write_text(page.read_text().replace("<head>", probe, 1))
    options = ["--headless", "--no-sandbox", "--window-size=1200,2000", "--virtual-time-budget=20000", "--dump-dom"]
    dom = subprocess.check_output(
        ["chromium", *options, f"--screenshot={shots / page.stem}.png", driven.as_uri()],
        text=True,
        stderr=subprocess.DEVNULL,
    )
    seen = json.loads(html.unescape(re.search("<title>(.*?)</title>", dom)[1]))
    faults = len(seen["errors"]) + seen["broken"] + seen["fetched"] + seen["tooWide"]
    figure(f"{page.name}: errors, broken pictures, fetches and overflow", faults, high=0)
    return seen


def check(scratch):
    run, data = brief_run(scratch), dataset(scratch, "standard", 4, 5, "procedure={duration_s: 40, fps: 2}")
    vitreo("preview", data, "--run", run, "--out", scratch / "viewer.html")
    seen = opened(scratch / "viewer.html")
    for act in ("scrubbed", "withoutLines", "withLines", "played", "masked"):
        figure(f"viewer: screens that change when {act}", seen[act], low=3)
    figure("viewer: curves, of the labels and two predictions", seen["curves"], low=6)
    figure("viewer: histograms", seen["histograms"], low=30)

    vitreo("eval", run, "--data", data, "--out", scratch / "scores")
    opened(scratch / "scores/report.html")
    vitreo("preview", data, "--out", scratch / "film.mp4")
    vitreo("predict", run, scratch / "film.mp4", "--out", scratch / "predicted")
    opened(scratch / "predicted/film.html")

    (scratch / "film.txt").write_text(TRAP)
    vitreo("import", scratch / "film.mp4", "--abstract", scratch / "film.txt", "--out", scratch / "real")
    vitreo("preview", scratch / "real", "--out", scratch / "imported.html")
    figure("viewer: markup in an abstract stays text", TRAP in opened(scratch / "imported.html")["text"], low=1)
