"""Runs the examples, and the guides' commands at a small size."""

import re
import subprocess
import sys

import numpy as np
import timm
import torch
from safetensors.torch import save_file

import vitreo
from examples.load_into_timm import microscope_encoder
from tests.python.conftest import FEW_STEPS, ROOT, SHORT_SETS, command

SMALL_TRAINING = [
    *FEW_STEPS,
    "--set",
    "data={train_sequences: 2, test_sequences: 1}",
    "--set",
    "scene.procedure.duration_s=8",
]
SMALL_TALKER = (
    f"vidlm={{language_model: '{ROOT}/tests/fixtures/language/llama', answer_tokens: 4, finder: {{steps: 2}}, "
    "alignment: {steps: 2}, whole_video: {steps: 2}, clip: {steps: 2}}"
)


def example(name, *arguments):
    return subprocess.check_output([sys.executable, ROOT / "examples" / name, *map(str, arguments)], text=True)


def test_a_model_learns_from_live_frames():
    losses = [float(loss) for loss in re.findall(r"loss (\S+)", example("train_on_live_frames.py", 4))]
    assert losses[2] < 0.9 * losses[0]


def test_webdataset_reads_the_shards(tmp_path):
    command("generate", "tiny", *SHORT_SETS, "--sequences", 2, "--out", tmp_path)
    lines = example("read_with_webdataset.py", tmp_path).splitlines()
    assert len(lines) == 48 and lines[-1].startswith("seq00001_000023 (64, 96, 3)")


def test_the_forceps_can_be_steered_to_peel():
    said = example("steer_the_forceps.py")
    assert "grasp" in said and float(said.split()[-1]) > 0.01


def test_timm_gives_our_embeddings(tmp_path):
    weights, data, run = tmp_path / "resnet.safetensors", tmp_path / "data", tmp_path / "run"
    save_file(timm.create_model("resnet18").state_dict(), weights)
    command("generate", "tiny", "--set", "procedure.duration_s=4", "--set", "microscope.size=[64, 64]", "--out", data)
    command(
        "train",
        "--data",
        data,
        "--out",
        run,
        *FEW_STEPS,
        "--set",
        "stage_a.batch=4",
        "--set",
        "data.test_share=0",
        "--set",
        f"model.image_weights={weights}",
    )
    command("export", data, "--format", "mstcn", "--features", run, "--out", tmp_path / "ours")
    images = torch.tensor(np.stack([frame["microscope"] for frame in vitreo.Dataset(data)])).permute(0, 3, 1, 2) / 255
    theirs = torch.nn.functional.normalize(microscope_encoder(run, "resnet18")(images)).detach()
    np.testing.assert_allclose(np.load(tmp_path / "ours/features/seq00000.npy").T, theirs, atol=1e-4)


def follow(guide, folder, shrink):
    """`shrink` has further arguments for some commands."""
    text = (ROOT / "docs/guides" / guide).read_text()
    for name, contents in re.findall(r"Save this as `(\S+)`:\n\n```yaml\n(.*?)```", text, re.DOTALL):
        (folder / name).write_text(contents)
    lines = re.search(r"```sh\n(.*?)```", text, re.DOTALL)[1].splitlines()
    assert len(lines) <= 5
    for line in lines:
        script = f"'{ROOT}/build/bin/'{line.replace('--sequences 20', '--sequences 2')} \"$@\""
        subprocess.run(["sh", "-c", script, "sh", *shrink.get(line.split()[1], [])], cwd=folder, check=True)


def test_the_guide_to_generating(tmp_path):
    follow("generate.md", tmp_path, {"settings": ["--set", "procedure.duration_s=1"]})
    assert vitreo.Dataset(tmp_path / "data/mine").sequence(1).details["settings"]["eye.erm_stage"] == 2
    assert len(list(tmp_path.glob("exports/coco/microscope/*/*.jpg"))) == 30


def test_the_guide_to_randomizing(tmp_path):
    follow("randomize.md", tmp_path, {"sweep": SMALL_TRAINING})
    assert len((tmp_path / "sweeps/light/results.csv").read_text().splitlines()) == 1 + 2 * 3 * 2


def test_the_guide_to_training(data, tmp_path):
    (tmp_path / "videos").mkdir()
    sheet = "video,start_s,end_s,phase\n"
    for number in range(3):
        command("preview", data, "--sequence", number, "--out", tmp_path / f"videos/case{number}.mp4")
        (tmp_path / f"videos/case{number}.vtt").write_bytes(
            (data / f"sequences/seq0000{number}/narration.vtt").read_bytes()
        )
        for step in vitreo.Dataset(data).sequence(number).keysteps:
            sheet += f"case{number},{step['start_s']},{step['end_s']},{step['phase']}\n"
    (tmp_path / "phases.csv").write_text(sheet)
    command("preview", "tiny", *SHORT_SETS, "--seed", 7, "--out", tmp_path / "new.mp4")
    follow("train.md", tmp_path, {"train": [*SMALL_TRAINING, "--set", SMALL_TALKER]})
    assert (tmp_path / "results/new.mp4").exists() and "alignment" in (tmp_path / "runs/mixed/run.json").read_text()
