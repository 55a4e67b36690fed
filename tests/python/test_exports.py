import json

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as rle
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import vitreo
from tests.python.conftest import ROOT, SHORT, command


def truth(*streams):
    return list(vitreo.Simulator("tiny", 0, 3, settings=SHORT, streams=streams))


@pytest.mark.parametrize("stream", ["microscope", "oct_along"])
def test_pycocotools_reads_masks_boxes_and_keypoints(data, stream):
    out = data.parent / "coco"
    command("export", data, "--format", "coco", "--out", out)
    coco, tips = COCO(out / f"annotations/{stream}.json"), 0
    for image, frame in zip(coco.dataset["images"], truth(stream, stream + "_mask"), strict=True):
        assert (np.array(Image.open(out / stream / image["file_name"])) == frame[stream]).all()
        painted = np.zeros_like(frame[stream + "_mask"])
        for annotation in coco.imgToAnns[image["id"]]:
            painted += annotation["category_id"] * coco.annToMask(annotation)
            assert rle.toBbox(annotation["segmentation"]).tolist() == annotation["bbox"]
            assert rle.area(annotation["segmentation"]) == annotation["area"]
            if annotation["keypoints"][2]:
                names = ("tip_x_px", "tip_y_px") if stream == "microscope" else ("oct_tip_column", "oct_tip_row")
                assert annotation["keypoints"][:2] == [frame[name] + 0.5 for name in names]
                assert coco.cats[annotation["category_id"]]["name"] == frame["instrument"]
                tips += 1
        assert (painted == frame[stream + "_mask"]).all()
    assert tips > 5
    answers = [{key: a[key] for key in ("image_id", "category_id", "bbox")} | {"score": 1} for a in coco.anns.values()]
    scoring = COCOeval(coco, coco.loadRes(answers), "bbox")
    for step in (scoring.evaluate, scoring.accumulate, scoring.summarize):
        step()
    assert scoring.stats[0] == pytest.approx(1)


def test_fido_has_its_layout_and_imports_again(data, tmp_path):
    command("export", data, "--format", "fido", "--out", tmp_path / "fido")
    frames = truth("microscope", "microscope_mask", "oct_across")[24:48]
    frame = next(frame for frame in frames if frame["tip_x_px"] > 0)
    scenario, name = tmp_path / "fido/Scenario_02", f"{frame['frame']:05}"
    stored = vitreo.Dataset(data)
    assert (np.array(Image.open(scenario / f"Stereo Left/{name}/microscope.png")) == frame["microscope"]).all()
    vessels = np.array(Image.open(scenario / f"Stereo Left/{name}/Segmentation/arteriesorveins.png"))
    assert (vessels == 255 * (frame["microscope_mask"] == stored.about["mask_classes"]["vessel"])).all()
    scan = np.array(Image.open(scenario / f"iOCT Microscope/Bscan/{name}/01.png"))
    assert scan.shape == (round(96 * stored.sequence(1).oct_um_per_row / 7.8125), 48)
    np.testing.assert_allclose(scan.mean(0), frame["oct_across"].mean(0), atol=1)
    numbers = json.loads((scenario / f"Numerical/{name}.json").read_text())
    assert numbers["Ground Truth"]["Task 1"] == [frame["tip_x_px"], frame["tip_y_px"], frame["distance_um"]]

    command("import", scenario, "--fps", 2, "--out", tmp_path / "back")
    imported = vitreo.Dataset(tmp_path / "back").sequence(0)
    np.testing.assert_equal(imported.labels["distance_um"], stored.sequence(1).labels["distance_um"])
    assert (imported.eye_id, imported.oct_um_per_row) == (stored.sequence(1).eye_id, 7.8125)
    assert "nothing to ask about" in command("instruct", tmp_path / "back", "--out", tmp_path / "qa.json", status=2)


@pytest.mark.parametrize("trained", [False, True])
def test_mstcn_has_features_labels_and_splits_by_eye(data, run, tmp_path, trained):
    features = run if trained else ROOT / "tests/fixtures/models/resnet"
    command("export", data, "--format", "mstcn", "--features", features, "--out", tmp_path)
    sequence = vitreo.Dataset(data).sequence(2)
    values = np.load(tmp_path / "features/seq00002.npy")
    assert values.shape[1] == 24 and values.dtype == np.float32 and values.std(1).max() > 0
    assert not trained or np.allclose(np.linalg.norm(values, axis=0), 1)
    assert (tmp_path / "groundTruth/seq00002.txt").read_text().split() == sequence.labels["phase"]
    assert (tmp_path / "mapping.txt").read_text().startswith("0 anterior_preparation\n")
    tested = []
    for file in (tmp_path / "splits").glob("test.*"):
        tested += file.read_text().split()
        both = file.read_text() + file.with_name(file.name.replace("test", "train")).read_text()
        assert sorted(both.split()) == [f"seq0000{i}.txt" for i in range(3)]
    held_out = [file.stem + ".txt" for file in (run / "predictions/microscope").iterdir()]
    assert sorted(tested) == (held_out if trained else [f"seq0000{i}.txt" for i in range(3)])
    assert "other settings" in command("export", data, "--format", "fido", "--out", tmp_path, status=2)
