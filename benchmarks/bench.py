"""Times Vitreo beside its peers, prints a table and writes build/bench.json. Name some groups to run only those."""

import json
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from benchmarks import binding, gpu, growth, rendering, training, using
from benchmarks.timing import BUILD

GROUPS = {
    "rendering": rendering.rows,
    "shaders": rendering.profile_shaders,
    "stage_a": training.stage_a,
    "stage_c": training.stage_c,
    "demo": training.demo,
    "predict": using.predict,
    "score": using.score,
    "python": binding.rows,
    "growth": growth.rows,
    "gpu": gpu.rows,
}


def main(names: list[str]) -> None:
    if unknown := set(names) - set(GROUPS):
        raise SystemExit(f"no benchmark is named {', '.join(unknown)}; there are: {', '.join(GROUPS)}")
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in names or GROUPS:
            for row in GROUPS[name](Path(scratch)):
                print(row, flush=True)
                rows.append(asdict(row))
    (BUILD / "bench.json").write_text(json.dumps({"rows": rows}, indent=2) + "\n")


if __name__ == "__main__":
    main(sys.argv[1:])
