"""The slow, full-size checks. Name some of them as arguments to run only those."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import bench
from tests.accept import (
    compact,
    datasets,
    demo,
    importing,
    installs,
    language,
    losses,
    manual,
    memory,
    pages,
    paper,
    pretrained,
    reference,
    rehearsal,
    text_scores,
    vidlm,
)
from tests.accept.figures import BIN, failures, finish


def operations(_scratch):
    if subprocess.run([BIN / "accept_tests", "--gtest_brief=1"]).returncode != 0:
        failures.append("operations")


CHECKS = {
    "operations": operations,
    "datasets": datasets.check,
    "reference": reference.check,
    "losses": losses.check,
    "pretrained": pretrained.check,
    "language": language.check,
    "text_scores": text_scores.check,
    "importing": importing.check,
    "rehearsal": rehearsal.check,
    "paper": paper.check,
    "pages": pages.check,
    "manual": manual.check,
    "memory": memory.check,
    "installs": installs.check,
    "demo": demo.check,
    "speed": lambda _scratch: bench.main([]),
}

# These take long, and so run only when named.
ALL = CHECKS | {"compact": compact.check, "vidlm": vidlm.check}

if unknown := set(sys.argv[1:]) - set(ALL):
    raise SystemExit(f"no check is named {', '.join(unknown)}; there are: {', '.join(ALL)}")
for name in sys.argv[1:] or CHECKS:
    print(f"\n== {name}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        ALL[name](Path(folder))
finish()
print("\naccept: passed")
