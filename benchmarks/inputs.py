"""The datasets, runs and videos that several benchmarks use. Each is made once."""

from pathlib import Path

from benchmarks.timing import ROOT, sets, timed, vitreo


def dataset(scratch: Path, scene: str, sequences: int, seed: int, *changes: str) -> Path:
    folder = scratch / f"{scene}-{sequences}-{seed}"
    if not folder.exists():
        vitreo("generate", scene, "--out", folder, "--sequences", sequences, "--seed", seed, *sets(*changes))
    return folder


def brief_run(scratch: Path, name: str = "run", *changes: str) -> Path:
    """The demo's model after a few steps, which predicts as fast as a trained one."""
    if not (scratch / name).exists():
        steps = [f"stage_{stage}.steps=30" for stage in "abc"]
        data = dataset(scratch, "tiny", 4, 1)
        vitreo("train", "--out", scratch / name, "--data", data, *sets("data.test_share=0", *steps, *changes))
    return scratch / name


def video(scratch: Path, seconds: int) -> Path:
    """1280x720 H.264 at 30 frames a second, as x264 writes it by default: six seconds of a peel, over and over."""
    ffmpeg = (ROOT / ".env/bin/ffmpeg", "-v", "error")
    clip, looped = scratch / "clip.mp4", scratch / f"{seconds}s.mp4"
    if not clip.exists():
        changes = ("procedure={duration_s: 6, fps: 30, phases: membrane_peeling}", "output.streams=[microscope]")
        shard = dataset(scratch, "standard", 1, 2, *changes) / "sequences/seq00000/frames.tar"
        timed("tar", "-xf", shard, "-C", scratch, "--wildcards", "*.jpg")
        frames = scratch / "seq00000_%06d.microscope.jpg"
        timed(*ffmpeg, "-r", 30, "-i", frames, "-vf", "scale=720:720,pad=1280:720:280:0", "-pix_fmt", "yuv420p", clip)
    if not looped.exists():
        timed(*ffmpeg, "-stream_loop", seconds // 6 - 1, "-i", clip, "-c", "copy", looped)
    return looped
