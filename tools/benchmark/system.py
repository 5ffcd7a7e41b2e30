"""Processes, clocks and disks."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CDRSTORE_BUILD", ROOT / "build")).resolve()
CDRSTORE = Path(os.environ.get("CDRSTORE", BUILD / "cdrstore")).resolve()
CLASSES = BUILD / "benchmark-classes"
CORES = len(os.sched_getaffinity(0))

Figures = dict[str, Any]


class BenchError(Exception):
    """A run whose figures must not be used."""


def say(text: str) -> None:
    print(f"==> {time.strftime('%H:%M:%S')} {text}", file=sys.stderr, flush=True)


def run(*command: object, **options: Any) -> str:
    """Returns standard output."""
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, **options)
    if result.returncode != 0:
        raise BenchError(f"{' '.join(words[:6])} failed: {result.stderr[-2000:]}")
    return str(result.stdout)


def setup(script: str) -> None:
    """Runs functions of tools/lib/setup.sh, which install and build what is missing."""
    command = ["bash", "-euc", f"source tools/lib/setup.sh; {script}"]
    if subprocess.run(command, cwd=ROOT).returncode != 0:
        raise BenchError(f"{script} failed")


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def wait_until(condition: Callable[[], bool], what: str, pause: float = 0.01) -> None:
    deadline = time.monotonic() + 3600
    while not condition():
        if time.monotonic() > deadline:
            raise BenchError(f"waited an hour for {what}")
        time.sleep(pause)


def percentile(values: list[float], percent: int) -> float:
    return sorted(values)[-(-len(values) * percent // 100) - 1]


def files_under(folder: Path) -> list[Path]:
    return [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]


def disk_bytes(folder: Path) -> int:
    """Allocated blocks, so that nothing hides in many small files or in space set aside."""
    return int(run("du", "--summarize", "--block-size=1", folder).split()[0])


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def proc_field(path: str, name: str) -> str:
    """The value of a `name: value` line, or `unknown`."""
    lines = Path(path).read_text().splitlines()
    return next((x.partition(":")[2].strip() for x in lines if x.startswith(name)), "unknown")


def describe_machine() -> str:
    memory = int(proc_field("/proc/meminfo", "MemTotal").split()[0]) / 2**20
    return f"{CORES} cores ({proc_field('/proc/cpuinfo', 'model name')}), {memory:.0f} GiB"
