"""A peer that a small program of its own drives, with these commands:

load FILE...                        prints the seconds that it took, start-up not counted
version
settle
count
records FROM TO NUMBER...
rate FROM TO FIRST COUNT SECONDS    prints queries a second, for COUNT numbers from FIRST on
"""

from abc import abstractmethod
from pathlib import Path

from .peer import Peer
from .workload import FIRST_NUMBER


class ProgramPeer(Peer):
    @abstractmethod
    def ask(self, *words: object) -> str: ...

    def version(self) -> str:
        return self.ask("version").strip()

    def load(self, files: list[Path]) -> float:
        return float(self.ask("load", *files))

    def settle(self) -> None:
        self.ask("settle")

    def count(self) -> int:
        return int(self.ask("count"))

    def records(self, numbers: list[int]) -> list[str]:
        return self.ask("records", *self.workload.period, *numbers).splitlines()

    def query_rate(self, seconds: int) -> float:
        subscribers = (FIRST_NUMBER, self.workload.subscribers)
        return float(self.ask("rate", *self.workload.period, *subscribers, seconds))
