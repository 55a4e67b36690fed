"""Checks against real public data, in the folder that VITREO_REFERENCE names."""

import importlib.util
import json
import os
from pathlib import Path

import torch

from tests.accept.figures import figure, vitreo

GTEA = {"accuracy": 0.759056, "edit": 0.769280, "f1_at_10": 0.857143, "f1_at_25": 0.8, "f1_at_50": 0.664286}
CLINIC = ("procedure={kind: survey, duration_s: 4, fps: 1}", "oct={device: clinic, size: [640, 320]}")
STREAMS = "output.streams=[oct_along, oct_across]"
EYES_OF_EACH_KIND = 200


def check_scorer(reference):
    scores = json.loads(vitreo("score", reference / "data/gtea/truth", reference / "data/gtea/predictions", "--json"))
    worst = max(abs(scores["phase"][name] - value) for name, value in GTEA.items())
    figure("score on GTEA, furthest from the MS-TCN++ scorer", worst, high=1e-6)


def check_sim_to_real(reference, scratch):
    for seed, (name, stages) in enumerate((("healthy", "0"), ("erm", "{uniform: [1, 4]}"))):
        sets = [word for setting in (*CLINIC, STREAMS, f"eye.erm_stage={stages}") for word in ("--set", setting)]
        vitreo("generate", "--out", scratch / "clinic" / name, "--sequences", EYES_OF_EACH_KIND, "--seed", seed, *sets)

    specification = importlib.util.spec_from_file_location("sim_to_real", reference / "tools/sim_to_real.py")
    tool = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(tool)
    simulated, (images, labels) = tool.load(scratch / "clinic"), tool.load(reference / "data/oct")
    models = [tool.fit(*simulated, seed) for seed in range(3)]
    with torch.no_grad():
        scores = sum(model(tool.standardize(images))[:, 0] for model in models)

    kinds = [torch.nonzero(labels == kind)[:, 0] for kind in (0, 1)]
    draws = (torch.cat([kind[torch.randint(len(kind), kind.shape)] for kind in kinds]) for _ in range(2000))
    low, high = torch.tensor([tool.auc(scores[d], labels[d]) for d in draws]).quantile(torch.tensor([0.025, 0.975]))
    figure(
        f"Sim-to-real AUC on {len(labels)} real scans (95%: {low:.3f} to {high:.3f})",
        tool.auc(scores, labels),
        low=0.95,
        gates=False,
    )


def check(scratch):
    if "VITREO_REFERENCE" not in os.environ:
        print("Not checked, as VITREO_REFERENCE names no reference data: score on GTEA, sim-to-real")
        return
    check_scorer(Path(os.environ["VITREO_REFERENCE"]))
    check_sim_to_real(Path(os.environ["VITREO_REFERENCE"]), scratch)
