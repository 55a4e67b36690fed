"""Speech becomes timed words, and importing costs little more than decoding."""

import re
import resource
import shutil
import subprocess
import time
import wave

from tests.accept.figures import figure, vitreo
from tests.accept.whisper import ggml_model

SPOKEN = {
    3: "We start by placing the light in the eye.",
    9: "Now we look for the edge of the membrane.",
    41: "Then we pull it away from the surface very slowly.",
    310: "At the end we check that there is no damage.",  # in the second piece of sound that is transcribed
}


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments)], check=True)


def words(text):
    return re.findall(r"[a-z]+", text.lower())


def read_cues(path):
    cues = re.findall(r"(\S+) --> (\S+)\n(.*)", path.read_text())
    return [(seconds(start), seconds(end), text) for start, end, text in cues]


def seconds(clock):
    return sum(float(field) * 60**power for power, field in enumerate(reversed(clock.split(":"))))


def narrated_video(folder):
    """Returns the video, and when each sentence ends."""
    inputs, delays, ends = [], [], {}
    for index, (start_s, sentence) in enumerate(SPOKEN.items(), 1):
        path = folder / f"{index}.wav"
        subprocess.run(["espeak-ng", "-v", "en-us", "-s", "145", "-w", path, sentence], check=True)
        with wave.open(str(path)) as sound:
            ends[start_s] = start_s + sound.getnframes() / sound.getframerate()
        inputs += ["-i", path]
        delays.append(f"[{index}]adelay={1000 * start_s}[a{index}];")
    mix = "".join(delays + [f"[a{i + 1}]" for i in range(len(SPOKEN))]) + f"amix={len(SPOKEN)}:normalize=0"
    video = folder / "talk.mp4"
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=64x48:r=1:d=320", *inputs, "-filter_complex", mix, "-ac", 2, video)
    return video, ends


def check_speech(scratch):
    video, ends = narrated_video(scratch)
    vitreo("import", video, "--out", scratch / "talk", "--fps", 1, "--transcribe", "--whisper-model", ggml_model())
    cues = read_cues(scratch / "talk/sequences/talk/narration.vtt")
    found, errors_s = 0, []
    for start_s, sentence in SPOKEN.items():
        near = [cue for cue in cues if cue[0] < ends[start_s] and cue[1] > start_s]
        heard = words(" ".join(text for _, _, text in near))
        found += sum(word in heard for word in words(sentence))
        errors_s += [abs(near[0][0] - start_s), abs(near[-1][1] - ends[start_s])] if near else [float("inf")]
    spoken = len(words(" ".join(SPOKEN.values())))
    figure("share of spoken words that are transcribed at their time", found / spoken, low=0.8)
    figure("words transcribed over words spoken", sum(len(words(cue[2])) for cue in cues) / spoken, high=1.2)
    figure("largest error in a sentence's start or end, s", max(errors_s), high=1)


def timed(work):
    """Seconds on the clock, and seconds of the processor."""

    def now():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), usage.ru_utime + usage.ru_stime

    before = now()
    work()
    return [end - start for start, end in zip(before, now(), strict=True)]


def check_speed(scratch):
    clip, video = scratch / "clip.mp4", scratch / "hd.mp4"
    source = "testsrc2=s=1920x1080:r=30:d=3,noise=alls=6:allf=t"
    ffmpeg("-f", "lavfi", "-i", source, "-preset", "veryfast", "-b:v", "8M", "-pix_fmt", "yuv420p", clip)
    ffmpeg("-stream_loop", 19, "-i", clip, "-c", "copy", video)
    scale = "fps=5,scale=-1:336:flags=area,format=rgb24"
    ours, theirs = [], []
    for _ in range(3):
        shutil.rmtree(scratch / "hd", ignore_errors=True)
        ours.append(timed(lambda: vitreo("import", video, "--out", scratch / "hd")))
        theirs.append(timed(lambda: ffmpeg("-i", video, "-vf", scale, "-f", "null", "-")))
    for kind, name in enumerate(("time", "processor time")):
        our_s, their_s = (min(run[kind] for run in runs) for runs in (ours, theirs))
        title = f"1080p import's {name} over ffmpeg's ({our_s:.1f} s, {their_s:.1f} s)"
        figure(title, our_s / their_s, high=1.2, gates=False)


def check(scratch):
    check_speech(scratch)
    check_speed(scratch)
