"""The `paper` recipe, shortened, on a CPU; and the speed of online prediction."""

import json
from statistics import mean

from benchmarks import timing
from tests.accept.figures import figure, nearest_bert
from tests.accept.importing import ffmpeg

FEW_EYES = ("data={train_sequences: 2, validation_sequences: 0, test_sequences: 1}", "scene.procedure.duration_s=12")


def train(out, *sets):
    """Returns the most memory that it took, in GiB."""
    return timing.vitreo("train", "paper", "--out", out, *timing.sets(*sets)).peak_mib / 1024


def check_recipe(run):
    stage_a = "stage_a={steps: 14, batch: 10, clip_frames: 2, keystep_frames: 3, video_frames: 5}"
    later = ("stage_b={steps: 30, batch: 16}", "stage_c.steps=60")
    figure(
        "paper: peak memory, GiB",
        train(run, f"model.text_weights={nearest_bert()}", *FEW_EYES, stage_a, *later),
        high=12,
    )
    lines = [json.loads(line) for line in (run / "log.jsonl").read_text().splitlines()]
    for stage, name in (("stage_a", "clip"), ("stage_b", "triplet"), ("stage_c", "phase"), ("stage_c", "distance")):
        values = [line["losses"][name] for line in lines if line["stage"] == stage and name in line["losses"]]
        first, last = mean(values[: len(values) // 3]), mean(values[-(len(values) // 3) :])
        figure(f"paper: {stage} {name} loss, last third over first ({first:.2f})", last / first, high=0.95)


def check_online_speed(scratch):
    model = "model={image_weights: timm/resnet18.a1_in1k, text_weights: ''}"
    train(scratch / "small", model, "input.image_px=224", *FEW_EYES, *(f"stage_{each}.steps=0" for each in "abc"))
    frames, video = 1800, scratch / "video.mp4"
    ffmpeg("-f", "lavfi", "-i", f"testsrc2=s=640x360:r=60:d={frames / 60}", "-preset", "veryfast", video)
    online = timing.vitreo("predict", scratch / "small", video, "--out", scratch / "online", "--online", "--fps", 60)
    rate = frames / online.seconds
    figure("predict --online, ResNet-18 at 224x224, frames/s from an MP4", rate, low=60, gates=False)


def check(scratch):
    check_recipe(scratch / "run")
    check_online_speed(scratch)
