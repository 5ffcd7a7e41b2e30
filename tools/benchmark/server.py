"""A running `cdrstore serve`, driven the way its users drive it."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .peer import CONNECTIONS, WARM_UP_SECONDS, Trial
from .system import (
    CDRSTORE,
    BenchError,
    Figures,
    disk_bytes,
    files_under,
    free_port,
    listens,
    proc_field,
    run,
    wait_until,
)


class Server:
    """Every setting is at its default, but for the ports and those that are given."""

    def __init__(self, trial: Trial, **settings: Any) -> None:
        self.trial = trial
        self.port, self.admin_port = free_port(), free_port()
        self.var = trial.folder / "var"
        self.config = trial.folder / "cdrstore.yaml"
        self.log = trial.folder / "serve.log"
        self.start(**settings)
        trial.cleanup.callback(self.stop)

    def start(self, **settings: Any) -> None:
        settings["server"] = settings.get("server", {}) | {"listen": f"127.0.0.1:{self.port}"}
        settings["admin"] = {"listen": f"127.0.0.1:{self.admin_port}"}
        self.config.write_text(json.dumps(settings))
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [CDRSTORE, "serve", "--config", self.config], stderr=log
            )
        wait_until(lambda: self.is_healthy() and listens(self.port), "the server")

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Keeps background packing from using time that is not counted."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def is_healthy(self) -> bool:
        if self.process.poll() is not None:
            raise BenchError(f"the server ended: {self.log.read_text()[-2000:]}")
        return True

    def run(self, command: str, *arguments: object) -> str:
        return run(CDRSTORE, command, "--config", self.config, *arguments)

    def stage(self, files: list[Path]) -> list[Path]:
        """Links the files beside the drop directory, so that dropping one is only a rename."""
        staging = self.trial.folder / "staging"
        staging.mkdir(exist_ok=True)
        for file in files:
            os.link(file, staging / file.name)
        return [staging / file.name for file in files]

    def drop(self, staged: Path) -> None:
        staged.rename(self.var / "drop" / staged.name)

    def wait_until_loaded(self, pause: float = 0.01) -> None:
        """A file, and the hidden folder that claims it, leave only after its commit."""

        def is_empty() -> bool:
            # A file that is claimed during one look may be missed by it.
            looks = (os.listdir(self.var / "drop") for _ in range(2))
            return not any(x.startswith(("sample_", ".claim-")) for look in looks for x in look)

        wait_until(lambda: self.is_healthy() and is_empty(), "the files to load", pause)

    def load(self, files: list[Path]) -> float:
        staged = self.stage(files)
        start = time.perf_counter()
        for file in staged:
            self.drop(file)
        self.wait_until_loaded(pause=0.02 + len(files) / 100_000)
        return time.perf_counter() - start

    def drop_steadily(self, staged: list[Path], gap: float, until: Future[Figures]) -> int:
        """Drops a file every `gap` seconds, and returns how many."""
        start = time.monotonic()
        for count, file in enumerate(staged):
            time.sleep(max(0, start + count * gap - time.monotonic()))
            if until.done():
                return count
            self.drop(file)
        return len(staged)

    def count(self) -> int:
        ledger = json.loads(self.run("files", "--json"))
        return sum(entry["stored"] for entry in ledger if entry["state"] == "loaded")

    def bench(self, *options: object, seconds: int | None = None) -> Figures:
        """Asks for whole periods of random subscribers, each run in an order of its own."""
        start, end = self.trial.workload.period
        words = [f"--from={start}", f"--to={end}", f"--seed={time.time_ns()}", "--json"]
        words.append(f"--subscribers={self.trial.workload.subscribers}")
        words.append(f"--seconds={seconds or self.trial.seconds}")
        figures: Figures = json.loads(self.run("bench", *words, *options))
        if figures["lines"] == 0:
            raise BenchError("the timed queries returned nothing")
        return figures

    def warm_bench(self, *options: object, seconds: int | None = None) -> Figures:
        options = (f"--connections={CONNECTIONS}", *options)
        self.bench(*options, seconds=WARM_UP_SECONDS)
        return self.bench(*options, seconds=seconds)

    def disk_bytes(self) -> int:
        """Everything but the archive."""
        return sum(disk_bytes(x) for x in self.var.iterdir() if x.name != "archive")

    def audit_bytes(self) -> int:
        return sum(file.stat().st_size for file in files_under(self.var / "audit"))

    def peak_memory(self) -> int:
        return int(proc_field(f"/proc/{self.process.pid}/status", "VmHWM").split()[0]) * 1024
