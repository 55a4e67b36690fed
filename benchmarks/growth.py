"""Every other command, on a small input and on one ten times as large."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.inputs import brief_run, dataset, video
from benchmarks.timing import Row, vitreo

QUESTION = "Does the flap tear in the step where the membrane is pulled off?"
LANGUAGE = (
    "vidlm={language_model: HuggingFaceTB/SmolLM2-135M-Instruct, answer_tokens: 16, finder: {steps: 1}, "
    "whole_video: {steps: 0}, clip: {steps: 0}}"
)


def commands(scratch: Path, size: int) -> dict[str, list[object]]:
    many = dataset(scratch, "tiny", 3 * size, 4)
    long = dataset(scratch, "tiny", 1, 10 + size, f"procedure={{duration_s: {20 * size}, fps: 10}}")
    film, run, out = video(scratch, 30 * size), brief_run(scratch), scratch / f"out{size}"
    return {
        "verify": ["verify", many],
        **{f"preview as {kind}": ["preview", long, "--out", out / f"a.{kind}"] for kind in ("png", "mp4", "html")},
        **{f"export as {kind}": ["export", many, "--format", kind, "--out", out / kind] for kind in ("fido", "coco")},
        "export as mstcn, with a run's features": [
            "export",
            many,
            "--format=mstcn",
            "--features",
            run,
            "--out",
            out / "tcn",
        ],
        "import": ["import", film, "--out", out / "imported"],
        "eval, with its report": ["eval", run, "--data", many, "--out", out / "scores"],
        "search": ["search", run, film, "the flap is pulled"],
        "instruct": ["instruct", many, "--out", out / "records.json"],
        "ask": ["ask", brief_run(scratch, "talker", LANGUAGE), film, QUESTION],
    }


def rows(scratch: Path) -> Iterator[Row]:
    yield Row("vitreo --help", min(vitreo("--help").seconds for _ in range(3)), "s", 0.5)
    small, large = commands(scratch, 1), commands(scratch, 10)
    for name in small:
        little, much = vitreo(*small[name]), vitreo(*large[name])
        yield Row(f"{name}: small", little.seconds, "s")
        yield Row(f"{name}: ten times as large", much.seconds, "s", float(f"{10 * little.seconds:.3g}"))
        yield Row(f"{name}: its peak memory", much.peak_mib, "MiB", round(10 * little.peak_mib))
