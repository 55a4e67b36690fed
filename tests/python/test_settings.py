import json
import re

import jsonschema
import pytest
import yaml

import vitreo
from tests.python.conftest import ROOT, command


def validator(kind):
    schema = json.loads(command("settings", kind, "--schema"))
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


@pytest.mark.parametrize("kind", ["scene", "recipe", "rig"])
def test_every_preset_fits_its_schema(kind):
    check, files = validator(kind), list((ROOT / f"assets/{kind}s").glob("*.yaml"))
    assert len(files) > 5
    for file in files:
        # PyYAML follows YAML 1.1, in which 1e-4 is text.
        check.validate(yaml.safe_load(re.sub(r" (\d+)e-", r" \1.0e-", file.read_text())))


def test_the_schema_refuses_what_the_program_refuses(tmp_path):
    check = validator("scene")
    for wrong in ({"eye": {"erm_stag": 1}}, {"eye.erm_stage": 9}, {"oct.device": {"uniform": [0, 1]}}, {"eye": 3}):
        assert not check.is_valid(wrong)
        (tmp_path / "wrong.yaml").write_text(json.dumps(wrong))
        command("settings", "scene", tmp_path / "wrong.yaml", status=2)


def test_an_explained_preset_is_the_same_scene(tmp_path):
    changes = {"oct.device": "clinic", "randomize.camera": "false"}
    text = command("settings", "scene", "tiny", *(f"--set={key}={value}" for key, value in changes.items()))
    (tmp_path / "mine.yaml").write_text(text)
    drawn = vitreo.Simulator(tmp_path / "mine.yaml").sequence(0).details["settings"]
    assert drawn == vitreo.Simulator("tiny", settings=changes).sequence(0).details["settings"]
    assert all(f"{key}: " in text for key in drawn)
