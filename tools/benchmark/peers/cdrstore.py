"""cdrstore on its embedded engine, through the drop directory and TCP."""

import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..peer import CONNECTIONS, STEADY_RATE, Peer, Trial
from ..server import Server
from ..system import CDRSTORE, Figures, run, timed
from ..workload import FILE_RECORDS


class Cdrstore(Peer):
    def __init__(self, trial: Trial, **settings: Any) -> None:
        super().__init__(trial)
        self.server = Server(trial, **settings)

    @staticmethod
    def install() -> None:
        """Every run builds it, for the generator."""

    def version(self) -> str:
        return run(CDRSTORE, "--version").strip()

    def load(self, files: list[Path]) -> float:
        return self.server.load(files)

    def settle(self) -> None:
        self.server.run("pack")

    def count(self) -> int:
        return self.server.count()

    def disk_bytes(self) -> int:
        return self.server.disk_bytes()

    def records(self, numbers: list[int]) -> list[str]:
        start, end = self.workload.period
        options = (f"--from={start}", f"--to={end}", f"--server=127.0.0.1:{self.server.port}")
        return [x for n in numbers for x in self.server.run("query", n, *options).splitlines()]

    def query_rate(self, seconds: int) -> float:
        return float(self.server.warm_bench(seconds=seconds)["per_second"])

    def further_figures(self, load_rate: float) -> Figures:
        gap = FILE_RECORDS / (load_rate / 4)
        files = self.workload.feed().warm_files(last=math.ceil(self.trial.seconds / gap))
        staged = self.server.stage(files)
        audit_bytes = self.server.audit_bytes()
        with ThreadPoolExecutor(1) as pool:
            options = (f"--connections={CONNECTIONS}", f"--rate={STEADY_RATE}")
            queries = pool.submit(self.server.bench, *options)
            dropped = self.server.drop_steadily(staged, gap, until=queries)
            steady = queries.result()
        # A store that put loading off to keep its latency low shows here as a lower rate.
        seconds = steady["seconds"] + timed(self.server.wait_until_loaded)
        return {
            "busy_p50_ms": steady["p50_ms"],
            "busy_p99_ms": steady["p99_ms"],
            "busy_load_rate": dropped * FILE_RECORDS / seconds,
            "audit_bytes_per_query": (self.server.audit_bytes() - audit_bytes) / steady["replies"],
            "peak_memory": self.server.peak_memory(),
        }
