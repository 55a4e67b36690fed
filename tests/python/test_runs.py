import csv
import json
import subprocess

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import vitreo
from tests.python.conftest import FEW_STEPS, ROOT, command


def test_predictions_equal_the_commands(data, run, tmp_path):
    command("preview", data, "--out", tmp_path / "film.mp4")
    model = vitreo.load(run, {"device": "cpu"})
    tables = {"film": model.predict(tmp_path / "film.mp4"), **model.predict_all(data)}
    for source in (tmp_path / "film.mp4", data):
        command("predict", run, source, "--out", tmp_path / "out")
    for name, table in tables.items():
        rows = list(csv.DictReader((tmp_path / f"out/{name}.csv").read_text().splitlines()))
        assert table["phase"] == [row["phase"] for row in rows]
        np.testing.assert_allclose(table["distance_um"], [float(row["distance_um"]) for row in rows], atol=0.2)


def test_arrays_are_predicted_as_the_microscope_alone(data, run):
    (scored,) = (run / "predictions/microscope").iterdir()
    frames = np.stack([frame["microscope"] for frame in vitreo.Dataset(data) if frame["sequence"] == scored.stem])
    expected = [float(row["distance_um"]) for row in csv.DictReader(scored.read_text().splitlines())]
    np.testing.assert_allclose(vitreo.load(run).predict(frames, fps=2)["distance_um"], expected, atol=0.2)
    with pytest.raises(vitreo.InputError, match="uint8"):
        vitreo.load(run).predict(frames / 255, fps=2)


def test_arrays_are_cropped_as_the_runs_videos_were(tmp_path):
    simulator = vitreo.Simulator(
        "tiny", sequences=1, settings={"procedure": {"duration_s": 5, "phases": "membrane_peeling"}}
    )
    frames = np.pad(np.stack([frame["microscope"] for frame in simulator]), ((0, 0), (0, 40), (150, 0), (0, 0)))
    encode = "ffmpeg -v error -f rawvideo -pix_fmt rgb24 -s 310x200 -r 2 -i - -c:v png film.mkv"
    subprocess.run(encode.split(), input=frames.tobytes(), cwd=tmp_path, check=True)
    command("import", "film.mkv", "--fps", 2, "--crop", "disc", "--out", "real", cwd=tmp_path)
    small = [
        "--set",
        "data={train_sequences: 2, test_sequences: 1, test_share: 0}",
        "--set",
        "scene.procedure.duration_s=5",
    ]
    command("train", "--data", "real", "--data", "live:tiny", "--out", "run", *FEW_STEPS, *small, cwd=tmp_path)
    model = vitreo.load(tmp_path / "run")
    np.testing.assert_allclose(
        model.predict(frames, fps=2)["distance_um"], model.predict(tmp_path / "film.mkv")["distance_um"], atol=0.5
    )


def get_torch_state():
    return {
        "random": torch.get_rng_state().tolist(),
        "threads": torch.get_num_threads(),
        "autocast": (torch.is_autocast_enabled("cpu"), torch.get_autocast_dtype("cpu")),
        "autocast_cache": torch.is_autocast_cache_enabled(),
        "cudnn": (torch.backends.cudnn.allow_tf32, torch.backends.cuda.cudnn_sdp_enabled()),
    }


def test_load_and_predict_leave_the_torch_state_unchanged(data, tmp_path):
    resnet = ["--set", f"model.image_weights={ROOT / 'tests/fixtures/models/resnet'}", "--set", "precision=fp32"]
    command("train", "--data", data, "--out", tmp_path / "run", *FEW_STEPS, *resnet)
    frames = np.stack([frame["microscope"] for frame in vitreo.Dataset(data).read((0, i) for i in range(8))])
    expected = vitreo.load(tmp_path / "run").predict(frames, fps=2)["phase_confidence"]

    thread_count = torch.get_num_threads()
    torch.set_num_threads(thread_count + 1)
    torch.manual_seed(7)
    try:
        with torch.autocast("cpu", torch.float16):
            state = get_torch_state()
            model = vitreo.load(tmp_path / "run")
            assert get_torch_state() == state
            np.testing.assert_allclose(model.predict(frames, fps=2)["phase_confidence"], expected, atol=1e-3)
            model.predict_all(data)
            assert get_torch_state() == state
    finally:
        torch.set_num_threads(thread_count)


def test_tensorboard_reads_the_log_back(run):
    lines = [json.loads(line) for line in (run / "log.jsonl").read_text().splitlines()]
    events = EventAccumulator(str(run / "tensorboard/stage_c")).Reload().Scalars("losses/phase")
    expected = [(line["step"], pytest.approx(line["losses"]["phase"])) for line in lines if line["stage"] == "stage_c"]
    assert len(events) == 10 and [(event.step, event.value) for event in events] == expected
