"""A whole study as a researcher would run it, on simulated operations that have become ordinary narrated videos."""

import csv
import json
import subprocess
import tarfile

from tests.accept.figures import figure, vitreo
from tests.accept.importing import ffmpeg, read_cues
from tests.accept.whisper import ggml_model

OPERATIONS, FPS, LENGTH_S = 13, 4, 28
SCENE = (f"procedure={{duration_s: {LENGTH_S}, fps: {FPS}}}", "microscope.size=[426, 240]", "output.streams=microscope")
ONLINE_LOOK = "camera={logo: true, captions: true}"
TYPED = {
    "anterior_preparation": "Trocars",
    "posterior_preparation": "Core vitrectomy",
    "membrane_identification": "Staining",
    "membrane_peeling": "ERM peel",
    "retina_stabilization": "Check periphery",
}
RECIPE = """extends: brief
data: {test_sequences: 4, validation_share: 0.15, test_share: 0.25, weights: [1, 2]}
stage_c.refine_s: 1
validation: {checks: 3, batches: 6}
"""


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def record(sequence, video, scratch):
    """An H.264 file at 29.97 frames a second, in which a voice reads the narration."""
    with tarfile.open(sequence / "frames.tar") as shard:
        shard.extractall(scratch, filter="data")
    inputs, mix, free_s = [], "", 0
    for start_s, _, text in read_cues(sequence / "narration.vtt"):
        if start_s < free_s:
            continue
        speech = scratch / f"{len(inputs)}.wav"
        subprocess.run(["espeak-ng", "-v", "en-us", "-s", "160", "-w", speech, text], check=True)
        inputs += ["-i", speech]
        mix += f"[{len(inputs) // 2}]adelay={round(1000 * start_s)}[a{len(inputs) // 2}];"
        free_s = start_s + speech.stat().st_size / 44100 + 0.3
    mix += "".join(f"[a{i + 1}]" for i in range(len(inputs) // 2)) + f"amix={len(inputs) // 2}:normalize=0,apad"
    frames = scratch / f"{sequence.name}_%06d.microscope.jpg"
    encoding = ("-r", "30000/1001", "-t", LENGTH_S, "-preset", "veryfast", "-pix_fmt", "yuv420p")
    ffmpeg("-framerate", FPS, "-i", frames, *inputs, "-filter_complex", mix, *encoding, video)


def typed_rows(name, labels):
    """As a person types them: to the second, with their own words in any case, and semicolons."""
    starts = [row for i, row in enumerate(labels) if i == 0 or row["phase"] != labels[i - 1]["phase"]]
    for i, row in enumerate(starts):
        words = TYPED[row["phase"]]
        yield f"{name};0:{round(float(row['time_s'])):02};{words.lower() if i % 2 else words} "


def check(scratch):
    sets = [word for setting in (*SCENE, ONLINE_LOOK) for word in ("--set", setting)]
    vitreo("generate", "--out", scratch / "theatre", "--sequences", OPERATIONS, "--seed", 7, *sets)
    *known, new = sorted((scratch / "theatre/sequences").iterdir())
    (scratch / "videos").mkdir()
    sheet = ["\ufeffPeeling study, phases", "Video;Start;Phase"]
    for number, sequence in enumerate(known, 1):
        record(sequence, scratch / f"videos/Case {number:02}.mp4", scratch / "parts")
        sheet += [*typed_rows(f"case {number}", rows_of(sequence / "labels.csv")), ""]
    record(new, scratch / "new.mp4", scratch / "parts")
    (scratch / "phases.csv").write_text("\r\n".join(sheet))
    (scratch / "names.csv").write_text("".join(f"{typed},{ours}\n" for ours, typed in TYPED.items()))
    (scratch / "recipe.yaml").write_text(RECIPE)

    labels = ("--phases", scratch / "phases.csv", "--phase-map", scratch / "names.csv")
    speech = ("--transcribe", "--whisper-model", ggml_model(), "--language", "en")
    vitreo("import", scratch / "videos", "--out", scratch / "real", "--crop", "disc", *labels, *speech)
    vitreo(
        "train", scratch / "recipe.yaml", "--data", scratch / "real", "--data", "live:tiny", "--out", scratch / "run"
    )
    print(vitreo("eval", scratch / "run", "--out", scratch / "scored"))
    vitreo("predict", scratch / "run", scratch / "new.mp4", "--out", scratch / "predicted", "--fps", FPS, "--overlay")

    narrated = sum(bool(read_cues(path)) for path in scratch.glob("real/sequences/*/narration.vtt"))
    figure("Rehearsal: videos with a transcript", narrated, low=len(known))
    real, simulated = json.loads((scratch / "scored/metrics.json").read_text())["sources"].values()
    figure("Rehearsal: phase accuracy on held-out imported videos", real["microscope"]["phase"]["accuracy"], low=0.6)
    share = simulated["microscope_oct"]["distance"]["mae"] / simulated["baselines"]["constant"]["distance"]["mae"]
    figure("Rehearsal: simulated distance MAE with iOCT, over the constant's", share, high=0.7)
    scores = json.loads(vitreo("score", new / "labels.csv", scratch / "predicted/new.csv", "--json"))
    figure("Rehearsal: phase accuracy on a new MP4", scores["phase"]["accuracy"], low=0.6)

    best = json.loads(
        vitreo("search", scratch / "run", scratch / "new.mp4", "pulling the membrane with forceps", "--json")
    )[0]
    found = [
        row["phase"] for row in rows_of(new / "labels.csv") if best["start_s"] <= float(row["time_s"]) < best["end_s"]
    ]
    figure(
        "Rehearsal: share of peeling in the moment found for it", found.count("membrane_peeling") / len(found), low=0.5
    )
    check_refinement(scratch / "run", scratch / "refined")


def check_refinement(earlier, run):
    stages = (f"stage_a={{from: {earlier}, steps: 0}}", "stage_b.steps=0", "stage_c={steps: 0, refine_s: 4}")
    sets = (*stages, "data={train_sequences: 30, test_sequences: 1, label_jitter_s: 4}")
    vitreo("train", "brief", "--out", run, *(f"--set={each}" for each in sets))
    count, before_s, after_s = json.loads((run / "run.json").read_text())["training"]["refinement"].values()
    figure(f"Refinement: error of {count} jittered boundaries, s", after_s, high=before_s - 0.01)
    figure("Refinement: the share of that error that is left", after_s / before_s, high=0.7, gates=False)
