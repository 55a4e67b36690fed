import gc
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import torch

import vitreo
from tests.python.conftest import SHORT
from vitreo.torch import Shuffled


def live(**options):
    return vitreo.Simulator("tiny", 0, 3, settings=SHORT, **options)


def test_live_frames_equal_the_stored_ones(data):
    stored = vitreo.Dataset(data)
    frames = list(live(streams=stored.streams))
    assert live().streams == ["microscope", "oct_along", "oct_across"]
    assert stored.streams == live().streams + [f"{stream}_mask" for stream in live().streams]
    assert len(frames) == len(stored) == 72
    for number in (0, 23, 24, 50, -1):
        np.testing.assert_equal(stored[number], frames[number])
    assert frames[0]["microscope"].shape == (64, 96, 3)
    assert np.isnan(frames[0]["distance_um"]) and frames[0]["instrument"] == ""
    assert stored.sequence(1).narration[0]["text"] and stored.sequence(1).labels["time_s"][2] == 1


def test_arrays_are_views_that_outlive_their_source():
    first, second = live(streams=["microscope", "depth"]).read([(0, 20), (0, 21)])
    expected = first["microscope"].copy()
    assert second["microscope"].ctypes.data - first["microscope"].ctypes.data == expected.nbytes
    del second
    gc.collect()
    live()[5]
    assert first["depth"].dtype == np.uint16 and (first["microscope"] == expected).all()


@pytest.mark.parametrize("on_device", [False, True])
def test_a_batch_stacks_frames_and_converts_through_dlpack(on_device):
    simulator, indices = live(streams=["microscope", "oct_along"]), [(2, 20), (0, 0), (1, 23)]
    batch, frames = simulator.read_batch(indices, on_device=on_device), simulator.read(indices)
    assert batch.keys() == frames[0].keys()
    for name in frames[0]:
        values = torch.from_dlpack(batch[name]).cpu().numpy() if name in simulator.streams else batch[name]
        np.testing.assert_array_equal(values, [frame[name] for frame in frames], err_msg=name)
    assert torch.from_dlpack(batch["microscope"]).is_cuda == (on_device and torch.cuda.is_available())
    with pytest.raises(IndexError, match="no frame 24 in sequence 1"):
        simulator.read_batch([(0, 0), (1, 24)])


def test_other_threads_run_meanwhile():
    simulator = vitreo.Simulator("standard", settings=SHORT)
    reader = threading.Thread(target=simulator.read, args=([(0, frame) for frame in range(150)],))
    reader.start()
    turns = 0
    while reader.is_alive():
        time.sleep(0.001)
        turns += 1
    assert turns > 20


@pytest.mark.parametrize("start", ["fork", "spawn"])
@pytest.mark.parametrize("kind", ["live", "stored", "shuffled"])
def test_workers_give_every_frame_once(data, start, kind):
    frames = vitreo.Dataset(data) if kind == "stored" else live()
    expected = {(frame["sequence"], frame["frame"]): frame for frame in frames}  # the parent renders first
    source = Shuffled(frames) if kind == "shuffled" else frames
    loader = torch.utils.data.DataLoader(
        source, 8, kind == "stored" or None, num_workers=2, multiprocessing_context=start, timeout=60
    )
    for batch in loader:
        for i, place in enumerate(zip(batch["sequence"], batch["frame"].tolist(), strict=True)):
            frame = expected.pop(place)
            for name in ("microscope", "oct_along", "jaw_closure"):
                np.testing.assert_equal(batch[name][i].numpy(), frame[name])
    assert not expected


def test_errors_are_exceptions(data, tmp_path):
    with pytest.raises(vitreo.InputError, match="did you mean 'eye.erm_stage'"):
        vitreo.Simulator(settings={"eye.erm_stag": 1})
    with pytest.raises(ValueError, match="no such dataset"):
        vitreo.Dataset(tmp_path / "gone")
    with pytest.raises(vitreo.InputError, match="has no depth stream"):
        vitreo.Dataset(data, streams=["depth"])[0]
    with pytest.raises(vitreo.InputError, match="no such run"):
        vitreo.load(tmp_path / "gone")
    for source in (live(), vitreo.Dataset(data)):
        for place in ((0, 24), (3, 0), (-1, 0), (0, -1)):
            with pytest.raises(IndexError):
                source.read([place])
        with pytest.raises(IndexError):
            source[72]


def test_frames_need_no_libtorch():
    script = "import vitreo; vitreo.Simulator('tiny')[0]; print('libtorch' in open('/proc/self/maps').read())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_steps_equal_a_replayed_trajectory(tmp_path):
    path = [(i / 2, 1 - 0.02 * i, 0, 1.2 - 0.1 * i, min(i / 8, 1)) for i in range(10)]
    rows = "".join(",".join(map(str, row)) + "\n" for row in path)
    (tmp_path / "moves.csv").write_text("time_s,tip_x_mm,tip_y_mm,tip_z_mm,jaw_closure\n" + rows)
    replayed = vitreo.Simulator("tiny", settings={"procedure.trajectory": tmp_path / "moves.csv"})
    operation = vitreo.Operation("tiny")
    for (_, *tip_mm, closure), expected in zip(path, replayed, strict=False):
        with pytest.raises(vitreo.InputError, match="outside the vitreous"):
            operation.step((0, float("nan"), 0))
        frame = operation.step(tip_mm, closure)
        assert frame["distance_um"] == pytest.approx(expected["distance_um"], abs=0.2)
        assert frame["time_s"] == expected["time_s"]
        for stream in ("microscope", "oct_along"):
            assert np.abs(frame[stream].astype(int) - expected[stream]).mean() < 1
    assert len(replayed) == 9
