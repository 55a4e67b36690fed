"""The trainer beside PyTorch."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.inputs import dataset
from benchmarks.timing import KEEP_MEMORY, Row, counter, peer, sets, vitreo

DEMO_EYES, DEMO_STEPS = 34, {"a": 420, "b": 80, "c": 60}  # a fifth of the demo's


def stage_a(_scratch: Path) -> Iterator[Row]:
    ours = counter("trainer_benchmarks", "stage_a")
    usual_target = 2 if "avx512_bf16" in Path("/proc/cpuinfo").read_text() else None
    usual, tuned = peer("steps", "stage_a", "usual", environment={}), peer("steps", "stage_a", "tuned")
    yield Row("Stage A step, ResNet-50; PyTorch as usually written", ours, "ms", usual_target, float(usual.output))
    yield Row("Stage A step, ResNet-50; PyTorch tuned", ours, "ms", 1.05, float(tuned.output))


def stage_c(_scratch: Path) -> Iterator[Row]:
    for frames in (180, 900, 5400):
        ours, theirs = counter("trainer_benchmarks", f"stage_c/{frames}"), peer("steps", "stage_c", frames)
        yield Row(f"Stage C step at {frames} frames; PyTorch tuned", ours, "ms", 2, float(theirs.output))


def demo(scratch: Path) -> Iterator[Row]:
    data = dataset(scratch, "tiny", DEMO_EYES, 3)
    steps = [f"stage_{stage}.steps={count}" for stage, count in DEMO_STEPS.items()]
    steps.append("presence.steps=0")  # the peer has no such stage
    ours = vitreo("train", "--out", scratch / "demo", "--data", data, *sets("data.test_share=0", *steps)).seconds
    for how, title, target in (("tuned", "tuned", 1.3), ("usual", "as usually written", 2)):
        theirs = peer("demo", data, how, *DEMO_STEPS.values(), environment=KEEP_MEMORY if how == "tuned" else {})
        print(f"PyTorch's last losses, stage by stage: {[round(loss, 2) for loss in json.loads(theirs.output)]}")
        yield Row(f"a fifth of the demo, from a stored dataset; PyTorch {title}", ours, "s", target, theirs.seconds)
