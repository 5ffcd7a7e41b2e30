"""What every measured store does, and the one procedure that measures them all."""

from abc import ABC, abstractmethod
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from .system import BenchError, Figures, say, timed
from .workload import Workload

CONNECTIONS = 8
STEADY_RATE = 1000
WARM_UP_SECONDS = 2


@dataclass(frozen=True)
class Trial:
    workload: Workload
    folder: Path  # Empty at the start, and deleted at the end.
    seconds: int  # Of each query phase.
    cleanup: ExitStack


class Peer(ABC):
    """Making one starts an empty store. It leaves stopping to `trial.cleanup`."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.workload = trial.workload
        self.folder = trial.folder

    @staticmethod
    @abstractmethod
    def install() -> None: ...

    @abstractmethod
    def version(self) -> str: ...

    @abstractmethod
    def load(self, files: list[Path]) -> float:
        """The seconds until all records are durable and can be found by subscriber."""

    @abstractmethod
    def settle(self) -> None:
        """Brings the store into its smallest and fastest form."""

    @abstractmethod
    def count(self) -> int: ...

    @abstractmethod
    def disk_bytes(self) -> int: ...

    @abstractmethod
    def records(self, numbers: list[int]) -> list[str]:
        """The answers to the timed query, one after another."""

    @abstractmethod
    def query_rate(self, seconds: int) -> float:
        """Random subscribers' months a second."""

    def further_figures(self, load_rate: float) -> Figures:
        """Runs last, and may load more."""
        return {}


def measure(name: str, peer: Peer) -> Figures:
    workload = peer.workload
    files = workload.warm_files()
    say(f"{name}: loading {workload.records:,} records")
    load_seconds = peer.load(files)
    settle_seconds = timed(peer.settle)
    say(f"{name}: loaded in {load_seconds:.1f} s, and settled in {settle_seconds:.1f} s more")
    figures: Figures = {
        "version": peer.version(),
        "records": workload.records,
        "load_rate": workload.records / load_seconds,
        "settled_rate": workload.records / (load_seconds + settle_seconds),
        "bytes_per_record": peer.disk_bytes() / workload.records,
        "input_bytes_per_record": sum(file.stat().st_size for file in files) / workload.records,
    }
    if (count := peer.count()) != workload.records:
        raise BenchError(f"{name} holds {count:,} records of {workload.records:,}")
    figures["records_compared"] = workload.check(name, peer.records)
    figures["query_rate"] = peer.query_rate(peer.trial.seconds)
    return figures | peer.further_figures(figures["load_rate"])
