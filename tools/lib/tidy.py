"""Runs clang-tidy on the project's C++, one translation unit for each folder.

Nearly all of clang-tidy's time goes into library headers. Reading a folder's files together
parses those once, which is several times faster and still reports on every line.
"""

import json
import os
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Folder:
    sources: set[Path] = field(default_factory=set)
    flags: dict[tuple[str, ...], None] = field(default_factory=dict)  # An ordered set.


def read_folders(build: Path) -> dict[Path, Folder]:
    folders: dict[Path, Folder] = defaultdict(Folder)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source.is_relative_to(build):
            continue
        folder = folders[source.parent.relative_to(ROOT)]
        folder.sources.add(source)
        words = iter(shlex.split(entry["command"]))
        for word in words:
            if word == "-isystem":
                folder.flags[(word, next(words))] = None
            elif word.startswith(("-I", "-D", "-std=")):
                folder.flags[(word,)] = None
    return folders


def tidy(build: Path, name: Path, folder: Folder) -> bool:
    unit = build / "tidy" / f"{'-'.join(name.parts)}.cc"
    unit.parent.mkdir(exist_ok=True)
    unit.write_text(
        "".join(
            f'#include "{source}"  // NOLINT(bugprone-suspicious-include)\n'
            for source in sorted(folder.sources)
        )
    )
    command = ["clang-tidy-16", "--quiet", f"--config-file={ROOT}/.clang-tidy"]
    command += [f"--header-filter=^{ROOT}/", str(unit), "--"]
    command += [word for flag in folder.flags for word in flag]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout, result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    folders = read_folders(build)
    names = [Path(name) for name in sys.argv[2:]] or sorted(folders)
    if unknown := [str(name) for name in names if name not in folders]:
        sys.exit(f"no C++ is built from {', '.join(unknown)}")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = list(pool.map(lambda name: tidy(build, name, folders[name]), names))
    print(f"clang-tidy: {sum(clean)} of {len(clean)} folders are clean")
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
