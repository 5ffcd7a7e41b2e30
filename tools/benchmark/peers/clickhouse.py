"""ClickHouse, embedded through chDB: typed columns, ZSTD and small granules."""

import importlib
import random
import time
from pathlib import Path

from ..peer import Peer, Trial
from ..system import setup, timed
from ..workload import FIRST_NUMBER

FILES_PER_INSERT = 10
WORD = "LowCardinality(String)"

NUMBERS = {n: "UInt64" for n in (6, 12, 17, 18, 19, 22)}
NUMBERS |= {9: "UInt16", 13: "UInt8", 14: "UInt8", 20: "UInt32", 21: "UInt32"}
FIELDS = ", ".join(f"f{n} {NUMBERS.get(n, 'String')}" for n in range(1, 30))

# Name: its type, and its value from a line's fields. From field 23 on, the record types differ.
COLUMNS = {f"f{n}": (WORD, f"f{n}") for n in (1, 2, 3, 4, 5, 11, 15, 16)}
COLUMNS |= {f"f{n}": (kind, f"f{n}") for n, kind in NUMBERS.items()}
COLUMNS |= {
    "at": ("DateTime('UTC')", "YYYYMMDDhhmmssToDateTime(toUInt64(f7 || f8), 'UTC')"),
    "source": ("String", "f10"),
    "peer": ("UInt64", "toUInt64OrZero(f23)"),
    "network": (WORD, "if(f1 = 'G', f23, '')"),
    "seconds": ("UInt16", "toUInt16OrZero(f24)"),
    "cell": ("String", "f25"),
    "up": ("UInt32", "if(f1 = 'G', toUInt32OrZero(f26), 0)"),
    "down": ("UInt32", "if(f1 = 'G', toUInt32OrZero(f27), 0)"),
    "visited": ("UInt16", "toUInt16OrZero(multiIf(f1 = 'G', f29, f1 = 'V', f26, ''))"),
    "device": ("UInt64", "toUInt64OrZero(if(f1 = 'V', f27, f28))"),
    "price": ("UInt32", "toUInt32OrZero(multiIf(f1 = 'S', f26, f1 = 'G', '', f29))"),
}
RISING = ("at", "f12")

LINE = """concatWithSeparator('|', f1, f2, f3, f4, f5, f6, toYYYYMMDD(at),
  formatDateTime(at, '%H%i%S'), f9, source, f11, leftPad(toString(f12), 14, '0'), f13, f14, f15,
  f16, f17, f18, f19, f20, f21, f22, multiIf(
    f1 = 'V', format('{}|{}|{}|{}|{}||{}|||$', peer, seconds, cell, visited, device, price),
    f1 = 'S', format('{}||{}|{}|$', peer, cell, price),
    f1 = 'G', format('{}|{}|{}|{}|{}|{}|{}|||||$', network, seconds, cell, up, down, device,
                     visited),
    format('{}|||||{}|{}|{}|||$', peer, device, price, price)))"""


class Clickhouse(Peer):
    def __init__(self, trial: Trial) -> None:
        super().__init__(trial)
        self.session = importlib.import_module("chdb.session").Session(str(self.folder))
        trial.cleanup.callback(self.session.close)
        columns = ", ".join(
            f"{name} {kind} CODEC({'Delta, ' if name in RISING else ''}ZSTD(1))"
            for name, (kind, _) in COLUMNS.items()
        )
        self.sql("CREATE DATABASE bench")
        # With the type ahead of the time, the table is a sixth smaller.
        self.sql(f"""CREATE TABLE bench.cdr ({columns}) ENGINE MergeTree ORDER BY (f6, f1, at)
            SETTINGS index_granularity = 1024, min_bytes_for_wide_part = 0,
              fsync_after_insert = 1, fsync_part_directory = 1""")

    @staticmethod
    def install() -> None:
        setup("need_python_packages tools/benchmark/requirements.txt")

    def sql(self, text: str, output: str = "TSVRaw") -> str:
        return str(self.session.query(text, output))

    def version(self) -> str:
        return "ClickHouse " + self.sql("SELECT version()").strip()

    def insert(self, files: list[Path]) -> None:
        names = ",".join(file.name for file in files)
        pattern = files[0].parent / (f"{{{names}}}" if len(files) > 1 else names)
        self.sql(f"""INSERT INTO bench.cdr SELECT {", ".join(x for _, x in COLUMNS.values())}
            FROM file('{pattern}', CSV, '{FIELDS}') SETTINGS format_csv_delimiter = '|',
              input_format_csv_allow_variable_number_of_columns = 1""")

    def load(self, files: list[Path]) -> float:
        batches = [files[i : i + FILES_PER_INSERT] for i in range(0, len(files), FILES_PER_INSERT)]
        # Merging once at the end is less work than merging on the way.
        self.sql("SYSTEM STOP MERGES bench.cdr")
        return timed(lambda: list(map(self.insert, batches)))

    def settle(self) -> None:
        self.sql("SYSTEM START MERGES bench.cdr")
        self.sql("OPTIMIZE TABLE bench.cdr FINAL")

    def count(self) -> int:
        return int(self.sql("SELECT count() FROM bench.cdr"))

    def disk_bytes(self) -> int:
        parts = "system.parts WHERE active AND database = 'bench'"
        return int(self.sql(f"SELECT sum(bytes_on_disk) FROM {parts}"))

    def query(self, what: str, number: int, output: str = "TSVRaw") -> str:
        start, end = (f"YYYYMMDDhhmmssToDateTime({x}, 'UTC')" for x in self.workload.period)
        where = f"f6 = {number} AND at BETWEEN {start} AND {end}"
        return self.sql(f"SELECT {what} FROM bench.cdr WHERE {where} ORDER BY at", output)

    def records(self, numbers: list[int]) -> list[str]:
        return [line for number in numbers for line in self.query(LINE, number).splitlines()]

    def query_rate(self, seconds: int) -> float:
        """One client in process. It takes the columns, and is spared putting the line together."""
        count, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < seconds:
            self.query("*", FIRST_NUMBER + random.randrange(self.workload.subscribers))
            count += 1
        return count / elapsed
