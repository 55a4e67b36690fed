"""What the acceptance checks share."""

import functools
import subprocess
from pathlib import Path

BIN = Path(__file__).resolve().parents[2] / "build/bin"
failures = []


def figure(name, value, low=None, high=None, gates=True):
    """Prints a figure beside its target. Only figures that say whether Vitreo is correct gate."""
    met = (low is None or value >= low) and (high is None or value <= high)
    bounds = [f"{sign} {bound:g}" for sign, bound in ((">=", low), ("<=", high)) if bound is not None]
    print(f"{name:66} {value:10.4g}   target {' and '.join(bounds)}{'' if met else '   MISSED'}", flush=True)
    if gates and not met:
        failures.append(name)


def finish():
    if failures:
        raise SystemExit("failed: " + "; ".join(failures))


def vitreo(*arguments):
    return subprocess.run([BIN / "vitreo", *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout


@functools.cache
def nearest_bert():
    """The paper's BERT or, where the hub does not give it, the one that it was trained from."""
    from huggingface_hub import hf_hub_download  # only the development environment has it

    wanted, nearest = "emilyalsentzer/Bio_ClinicalBERT", "google-bert/bert-base-cased"
    try:
        hf_hub_download(wanted, "config.json")
    except OSError:
        print(f"{wanted} cannot be had; {nearest} stands in for it", flush=True)
        return nearest
    return wanted
