"""Runs every command of the manual in one folder, as a reader would, but on few and short operations.

Run as a program, it stands in for `vitreo` and adds the settings that make a command small.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build/bin/vitreo"
FIXTURES = ROOT / "tests/fixtures"
SHORT = "procedure.duration_s=6"
TWO_STEPS = "{steps: 2, batch: 4}"

# mpirun's ranks then talk through shared memory alone.
LOCAL_RANKS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "^tcp,openib,ofi,uct",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "PRTE_MCA_plm_ssh_agent": "false",
}


def training_sets(line):
    sets = [f"stage_{stage}={TWO_STEPS}" for stage in "abc"]
    sets += ["data={train_sequences: 2, validation_sequences: 1, test_sequences: 1}", "validation.batches=1"]
    if "--data" not in line or "live:" in line or "train paper" in line:
        sets += [f"scene.{SHORT}"]
    if re.search("paper|train filter", line):
        sets += [f"model.image_weights={FIXTURES}/models/resnet", "input.image_px=64"]
    if "paper" in line:
        sets += [f"model.text_weights={FIXTURES}/models/bert", "stage_a={keystep_frames: 2, video_frames: 2}"]
    if "vidlm" in line:
        model = "qwen2_vl" if "paper" in line else "llama"
        sets += [f"vidlm={{language_model: '{FIXTURES}/language/{model}', answer_tokens: 4, frames: 4, frame_px: 56}}"]
        sets += [f"vidlm.{part}={TWO_STEPS}" for part in ("finder", "alignment", "whole_video", "clip")]
    return sets


def shrunk(arguments):
    if arguments == ["demo"]:  # it takes no settings
        arguments = ["train", "demo", "--out", "runs/demo"]
    line = " ".join(arguments)
    if "--sequences" in arguments:
        arguments[arguments.index("--sequences") + 1] = "4"
    if "--endpoint" in arguments:  # tests/app/questions_test.cpp has a service that answers
        del arguments[arguments.index("--endpoint") :]
    sets = []
    if arguments[0] in ("train", "sweep"):
        sets = training_sets(line)
    elif arguments[0] == "generate" or (arguments[0] == "preview" and "data/" not in line):
        sets = [SHORT]
    elif arguments[0] == "eval" and "live:" in line:
        sets = [f"scene.{SHORT}", "data.test_sequences=1"]
    return [*arguments, *(f"--set={each}" for each in sets)]


def make_the_readers_files(folder):
    """Videos with their subtitles, so that no Whisper model is needed."""
    import vitreo

    for name in ("videos", "keysteps"):
        (folder / name).mkdir()
    subprocess.run([PROGRAM, "generate", "tiny", "--sequences=4", "--seed=9", "--out", folder / "source"], check=True)
    source = vitreo.Dataset(folder / "source")
    phases = surgical = "video,start_s,end_s,phase\n"
    for number in range(source.sequences):
        stored = folder / f"source/sequences/seq0000{number}"
        pixels = b"".join(frame["microscope"].tobytes() for frame in source if frame["sequence"] == stored.name)
        encode = f"ffmpeg -v error -f rawvideo -pix_fmt rgb24 -s 160x160 -r 2 -i - videos/case{number}.mp4"
        subprocess.run(encode.split(), input=pixels, cwd=folder, check=True)
        shutil.copy(stored / "narration.vtt", folder / f"videos/case{number}.vtt")
        shutil.copy(stored / "keysteps.csv", folder / f"keysteps/case{number}.csv")
        phases += "".join(
            f"case{number},{step['start_s']},{step['end_s']},{step['phase']}\n"
            for step in source.sequence(number).keysteps
        )
        surgical += f"case{number},0,10,other\ncase{number},10,40,surgical\n"
    (folder / "phases.csv").write_text(phases)
    (folder / "surgical.csv").write_text(surgical)
    shutil.copytree(folder / "videos", folder / "labelled")
    for name in ("new.mp4", "case12.mp4"):
        shutil.copy(folder / "videos/case0.mp4", folder / name)


def check(scratch):
    from tests.accept.figures import figure

    make_the_readers_files(scratch)
    for name in ("run", "vitreo"):
        (scratch / name).write_text(f"#!/bin/sh\nexec '{sys.executable}' '{__file__}' \"$@\"\n")
        (scratch / name).chmod(0o755)
    environment = os.environ | LOCAL_RANKS | {"PATH": f"{scratch}:{os.environ['PATH']}"}
    commands = []
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]:
        text = page.read_text()
        for name, contents in re.findall(r"Save this as `(\S+)`:\n\n```\w+\n(.*?)```", text, re.DOTALL):
            (scratch / name).write_text(contents)
        for language, block in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL):
            if language == "python":
                commands.append(
                    [sys.executable, "-c", "import vitreo\n" + block.replace("sequences=100", "sequences=1")]
                )
            elif page.name != "install.md":  # the check `installs` has those
                commands += [["sh", "-c", line] for line in block.splitlines() if line and "./run test" not in line]
    failed = 0
    for command in commands:
        done = subprocess.run(command, cwd=scratch, env=environment, capture_output=True, text=True, errors="replace")
        if done.returncode != 0:
            print(f"{command[-1]}\n{done.stderr[-600:]}", flush=True)
            failed += 1
    figure(f"commands that fail, of the manual's {len(commands)}", failed, high=0)


if __name__ == "__main__":
    os.execv(PROGRAM, [PROGRAM, *shrunk(sys.argv[1:])])
