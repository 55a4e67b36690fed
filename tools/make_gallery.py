"""Makes the pictures and the clip in docs/gallery/ with the built program. Run it as `./run gallery`."""

import io
import json
import subprocess
import tarfile
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw

ROOT = Path(__file__).resolve().parent.parent
GALLERY = ROOT / "docs/gallery"
SENSORS = ("microscope", "oct_along", "oct_across")
PEEL = "procedure={phases: membrane_peeling, duration_s: 12, fps: 2}"
SURVEY = "procedure={kind: survey, duration_s: 1, fps: 1}"


@dataclass
class Frame:
    labels: dict[str, Any]
    images: dict[str, Image.Image]


def vitreo(command: str, out: Path, seed: int, sets: Sequence[str], *more: str) -> None:
    options = [word for setting in sets for word in ("--set", setting)]
    program = str(ROOT / "build/bin/vitreo")
    subprocess.run(
        [program, command, "--out", str(out), "--seed", str(seed), *options, *more], check=True, capture_output=True
    )


def simulate(seed: int, *sets: str, sequences: int = 1) -> list[list[Frame]]:
    videos = []
    with tempfile.TemporaryDirectory() as folder:
        vitreo("generate", Path(folder), seed, ["output.image_format=png", *sets], "--sequences", str(sequences))
        for path in sorted(Path(folder).glob("sequences/*/frames.tar")):
            frames: dict[str, Frame] = {}
            with tarfile.open(path) as shard:
                for member in shard:
                    key, stream = member.name.split(".")[:2]
                    frame = frames.setdefault(key, Frame({}, {}))
                    file = shard.extractfile(member)
                    assert file is not None
                    if stream == "json":
                        frame.labels = json.load(file)
                    else:
                        frame.images[stream] = Image.open(io.BytesIO(file.read()))
            videos.append(list(frames.values()))
    return videos


def during(video: Sequence[Frame], *actions: str) -> Frame:
    """A frame two thirds of the way through the time spent on these actions, or through the video without any."""
    frames = [frame for frame in video if frame.labels["action"] in actions] or video
    return frames[2 * len(frames) // 3]


def save(name: str, cells: Sequence[tuple[str, Image.Image]], columns: int, size: tuple[int, int]) -> None:
    width, height = size[0] + 2, size[1] + 2
    sheet = Image.new("RGB", (columns * width, -(-len(cells) // columns) * height))
    draw = ImageDraw.Draw(sheet)
    for index, (title, image) in enumerate(cells):
        left, top = index % columns * width, index // columns * height
        sheet.paste(image.resize(size, Image.Resampling.LANCZOS), (left, top))
        draw.text((left + 5, top + 3), title.replace("_", " "), font_size=14, stroke_width=2, stroke_fill="black")
    sheet.save(GALLERY / f"{name}.jpg", quality=85)


def make_operations() -> None:
    whole = "procedure={fps: 2, phases_missed: 0, stops_early: false}"
    videos = simulate(1, whole, "output.streams=microscope", sequences=2)
    actions = ("insert_trocar", "vitrectomy", "stain", "pull", "indent")
    frames = [during(video, action) for video in videos for action in actions]
    save("phases", [(frame.labels["phase"], frame.images["microscope"]) for frame in frames], 5, (280, 280))

    dyes = ("brilliant_blue", "icg", "trypan_blue", "triamcinolone")
    stained = "procedure={phases: [membrane_identification, membrane_peeling], duration_s: 20, fps: 2}"
    by_dye = {dye: simulate(2, stained, f"instruments.dye={dye}", "output.streams=microscope")[0] for dye in dyes}
    cells = [(dye, during(by_dye[dye], action).images["microscope"]) for action in ("stain", "pull") for dye in dyes]
    save("dyes", cells, 4, (336, 336))

    injection = simulate(3, "procedure={kind: subretinal_injection, duration_s: 24, fps: 2}")[0]
    steps = [(step, during(injection, step)) for step in ("advance", "inject")]
    save("injection", [(step, frame.images[sensor]) for step, frame in steps for sensor in SENSORS], 6, (240, 240))

    eyes = simulate(
        4, "procedure={phases: membrane_peeling, duration_s: 9, fps: 0.5}", "output.streams=microscope", sequences=36
    )
    save("eyes", [("", video[-1].images["microscope"]) for video in eyes], 6, (240, 240))


def make_scans() -> None:
    clinic = "oct={device: clinic, size: [640, 320]}"
    cells = [
        (f"stage {stage}", video[0].images["oct_along"])
        for stage in range(5)
        for video in simulate(10 + stage, SURVEY, clinic, f"eye.erm_stage={stage}", sequences=3)
    ]
    save("stages", cells, 3, (480, 240))

    devices = ("rescan", "enfocus", "clinic")
    frames = {
        device: during(simulate(5, PEEL, f"oct={{device: {device}, size: [512, 512]}}")[0], "grasp")
        for device in devices
    }
    save(
        "devices", [(device, frames[device].images[scan]) for scan in SENSORS[1:] for device in devices], 3, (420, 420)
    )


def make_peel() -> None:
    look = ["camera.blue_gain=3.5", "instruments.dye=trypan_blue", "oct.averaging=8"]
    frame = during(simulate(5, PEEL, *look, "microscope.size=[672, 672]", "oct.size=[512, 512]")[0], "pull")
    save("peel", [("", frame.images[sensor]) for sensor in SENSORS], 3, (448, 448))
    with tempfile.TemporaryDirectory() as folder:
        clip = Path(folder) / "peel.mp4"
        vitreo("preview", clip, 5, ["procedure={phases: membrane_peeling, duration_s: 16}", *look])
        # Speckle is costly to store, and the repository should stay small.
        subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", clip, "-crf", "30", GALLERY / "peel.mp4"], check=True)


if __name__ == "__main__":
    make_operations()
    make_scans()
    make_peel()
    print(GALLERY)
