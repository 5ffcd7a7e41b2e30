"""Generated files, kept between runs, and the answers that they must give."""

import calendar
import os
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from .system import CDRSTORE, BenchError, run

FIRST_NUMBER = 13_900_000_000
YEAR, MONTH = 2017, 4
FILE_RECORDS = 100_000
SUBSCRIBER_RECORDS = 200
CHECKED_SUBSCRIBERS = 25

Answers = dict[int, list[str]]


@dataclass(frozen=True)
class Workload:
    cache: Path
    records: int
    file_count: int
    subscribers: int
    months: int = 1
    layout: str = "boss"
    seed: int = 1

    @staticmethod
    def usual(cache: Path, records: int) -> "Workload":
        return Workload(cache, records, records // FILE_RECORDS, records // SUBSCRIBER_RECORDS)

    def feed(self) -> "Workload":
        """Further files for the same subscribers and month, more than any run needs."""
        return replace(self, records=2000 * FILE_RECORDS, file_count=2000, seed=2)

    @property
    def folder(self) -> Path:
        shape = (self.layout, self.records, self.file_count, self.subscribers, self.months)
        return self.cache / "-".join(map(str, (*shape, self.seed)))

    @property
    def period(self) -> tuple[str, str]:
        last = MONTH + self.months - 1
        days = calendar.monthrange(YEAR, last)[1]
        return f"{YEAR}{MONTH:02}01000000", f"{YEAR}{last:02}{days}235959"

    def files(self, first: int = 1, last: int | None = None) -> list[Path]:
        """Generates those that are missing. Counts from 1."""
        numbers = range(first, min(last or self.file_count, self.file_count) + 1)
        stem = f"sample_{YEAR}{MONTH:02}_{self.seed}"
        extension = "cdr" if self.layout == "boss" else "csv"
        paths = {n: self.folder / f"{stem}_{n:08}.{extension}" for n in numbers}
        if missing := [n for n, path in paths.items() if not path.exists()]:
            options = {"records": self.records, "files": self.file_count, "seed": self.seed}
            options |= {"subscribers": self.subscribers, "months": self.months}
            options |= {"first-file": missing[0], "last-file": missing[-1]}
            words = [f"--{name}={value}" for name, value in options.items()]
            run(CDRSTORE, "generate", self.folder, f"--layout={self.layout}", *words)
        return list(paths.values())

    def warm_files(self, first: int = 1, last: int | None = None) -> list[Path]:
        """The files, in the page cache and with no write-back left to disturb a measurement."""
        paths = self.files(first, last)
        with open(os.devnull, "wb") as nowhere:
            for path in paths:
                with path.open("rb") as file:
                    while os.sendfile(nowhere.fileno(), file.fileno(), None, 1 << 30):
                        pass
        os.sync()
        return paths

    def expected_answers(self) -> Answers:
        """The records of some subscribers, found in the files without any store."""
        chosen = random.Random(1).sample(range(self.subscribers), CHECKED_SUBSCRIBERS)
        answers: Answers = {FIRST_NUMBER + index: [] for index in chosen}
        saved = self.folder.with_suffix(".answers")
        if not saved.exists():
            patterns = [f"--regexp=|||{number}|" for number in answers]
            saved.write_text(run("grep", "-hF", *patterns, *self.files(), env={"LC_ALL": "C"}))
        for line in saved.read_text().splitlines():
            answers[int(line.split("|")[5])].append(line)
        return answers

    def check(self, name: str, ask: Callable[[list[int]], list[str]]) -> int:
        """`ask` gives the subscribers' records one after another. Returns how many it compared."""
        expected = self.expected_answers()
        lines = iter(ask(list(expected)))
        for number, records in expected.items():
            answer = [next(lines, "") for _ in records]
            times = [line.split("|")[6:8] for line in answer]
            # Stores may order the records of one second as they like.
            if sorted(answer) != sorted(records) or times != sorted(times):
                raise BenchError(f"{name} gave a wrong answer for {number}")
        if next(lines, None) is not None:
            raise BenchError(f"{name} gave records that are not in the files")
        return sum(map(len, expected.values()))
