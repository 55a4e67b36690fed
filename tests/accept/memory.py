"""Memory stays flat: the peak over the last quarter of a long job, beside that over its second quarter.

Pages of libraries and other mapped files are left out, as the kernel drops and reloads those as it likes.
"""

import subprocess
import time
from pathlib import Path

from tests.accept.figures import BIN, figure

SHORT = "procedure={duration_s: 2, phases: membrane_peeling}"


def check_flat(name, *arguments):
    process = subprocess.Popen([BIN / "vitreo", *map(str, arguments)], stdout=subprocess.DEVNULL)
    samples_mib = []
    while process.poll() is None:
        _, resident, of_files, *_ = map(int, Path(f"/proc/{process.pid}/statm").read_text().split())
        samples_mib.append((resident - of_files) / 256)
        time.sleep(0.1)
    assert process.returncode == 0
    quarter = len(samples_mib) // 4
    early, late = max(samples_mib[quarter : 2 * quarter]), max(samples_mib[3 * quarter :])
    figure(f"{name}: late memory over early ({early:.0f} MiB)", late / early, high=1.05)


def check(scratch):
    check_flat(
        "generate, 1,000 sequences", "generate", "tiny", "--set", SHORT, "--sequences", 1000, "--out", scratch / "data"
    )
    sets = [
        f"scene.{SHORT}",
        "data={train_sequences: 1000, test_sequences: 1, window: 20}",
        "stage_a={steps: 3000, batch: 12}",
        "stage_b.steps=0",
        "stage_c.steps=0",
    ]
    check_flat("live training, 1,000 eyes", "train", *(f"--set={each}" for each in sets), "--out", scratch / "run")
