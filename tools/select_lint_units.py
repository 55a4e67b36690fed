"""BUILD_DIRECTORY (--all | REVISION): prints the translation units that include a file that differs from REVISION."""

import json
import re
import subprocess
import sys
from pathlib import Path

_INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)


def list_git_paths(*arguments: str) -> set[Path]:
    output = subprocess.run(["git", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout
    return {Path(name).resolve() for name in output.split("\0") if name}


def find_included_files(unit: Path, root: Path) -> set[Path]:
    """Returns `unit` and the files that it includes with quotes, directly or not."""
    found, pending = {unit}, [unit]
    while pending:
        path = pending.pop()
        for name in _INCLUDE.findall(path.read_text()):
            included = {(directory / name).resolve() for directory in (path.parent, root)}
            pending += [file for file in included - found if file.exists()]
            found |= included
    return found


def main(build_directory: str, revision: str) -> None:
    root = Path.cwd()
    untracked = list_git_paths("ls-files", "-z", "--others", "--exclude-standard")
    changed = untracked | (set() if revision == "--all" else list_git_paths("diff", "-z", "--name-only", revision))
    if revision == "--all" or root / ".clang-tidy" in changed:
        changed |= list_git_paths("ls-files", "-z")
    commands = json.loads(Path(build_directory, "compile_commands.json").read_text())
    units = {Path(command["file"]) for command in commands}
    included_files = {unit: find_included_files(unit, root) for unit in units if unit.exists()}
    # The largest first, so that no core waits for one of them at the end.
    for unit in sorted(included_files, key=lambda unit: -len(included_files[unit])):
        if included_files[unit] & changed:
            print(unit)


if __name__ == "__main__":
    main(*sys.argv[1:])
