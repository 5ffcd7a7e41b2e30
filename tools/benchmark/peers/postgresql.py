"""PostgreSQL: COPY on every core, then the index, then CLUSTER."""

import os
import re
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from ..peer import CONNECTIONS, STEADY_RATE, WARM_UP_SECONDS, Peer, Trial
from ..system import CORES, Figures, free_port, percentile, run, setup, timed
from ..workload import FILE_RECORDS, FIRST_NUMBER

SETTINGS = f"""
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
shared_buffers = {os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 4 // 2**20}MB
maintenance_work_mem = 2GB
max_parallel_maintenance_workers = {CORES}
max_parallel_workers_per_gather = 0
wal_level = minimal
max_wal_senders = 0
max_wal_size = 16GB
wal_buffers = 64MB
checkpoint_timeout = 1h
random_page_cost = 1.1
plan_cache_mode = force_generic_plan
autovacuum = off
jit = off
"""

TABLE = """
CREATE TABLE cdr (
  subscriber bigint GENERATED ALWAYS AS (split_part(line, '|', 6)::bigint) STORED,
  at bigint GENERATED ALWAYS AS ((split_part(line, '|', 7) || split_part(line, '|', 8))::bigint)
    STORED,
  line text NOT NULL)
"""


class Postgresql(Peer):
    def __init__(self, trial: Trial) -> None:
        super().__init__(trial)
        self.bin = max(
            Path("/usr/lib/postgresql").glob("*/bin"), key=lambda x: float(x.parent.name)
        )
        self.data = self.folder / "data"
        self.data.mkdir()
        # PostgreSQL refuses to run as root.
        self.owner = "postgres" if os.geteuid() == 0 else None
        if self.owner:
            shutil.chown(self.data, self.owner)
        port, password = free_port(), os.urandom(16).hex()
        self.environment = {"PGHOST": "127.0.0.1", "PGPORT": str(port), "PGPASSWORD": password}
        self.environment |= {"PGUSER": "bench", "PGDATABASE": "postgres"}
        self.create_cluster(password)
        with (self.data / "postgresql.conf").open("a") as conf:
            conf.write(f"{SETTINGS}port = {port}\n")
        self.as_owner("pg_ctl", "start", "--log", self.data / "log")
        trial.cleanup.callback(self.as_owner, "pg_ctl", "stop", "--mode=immediate")
        self.sql(TABLE)

    def create_cluster(self, password: str) -> None:
        file = self.folder / "password"
        file.touch(0o600)
        file.write_text(password)
        if self.owner:
            shutil.chown(file, self.owner)
        options = ("--username=bench", "--auth=scram-sha-256", "--locale=C", "--encoding=UTF8")
        self.as_owner("initdb", *options, "--pwfile", file)

    def as_owner(self, program: str, *arguments: object) -> None:
        run(self.bin / program, "-D", self.data, *arguments, user=self.owner, cwd=self.data)

    def sql(self, *commands: str) -> str:
        words = [f"--command={command}" for command in commands]
        return run(self.bin / "psql", "-XAtq", "-vON_ERROR_STOP=1", *words, env=self.environment)

    @staticmethod
    def install() -> None:
        setup("need_packages postgresql")

    def version(self) -> str:
        return "PostgreSQL " + self.sql("SHOW server_version").split()[0]

    def copy(self, files: list[Path]) -> None:
        self.sql(*(f"\\copy cdr (line) FROM '{file}'" for file in files))

    def load(self, files: list[Path]) -> float:
        def copy_then_index() -> None:
            with ThreadPoolExecutor(CORES) as pool:
                list(pool.map(self.copy, [files[i::CORES] for i in range(min(CORES, len(files)))]))
            self.sql("CREATE INDEX by_subscriber ON cdr (subscriber, at)")

        return timed(copy_then_index)

    def settle(self) -> None:
        self.sql("CLUSTER cdr USING by_subscriber")

    def count(self) -> int:
        return int(self.sql("SELECT count(*) FROM cdr"))

    def disk_bytes(self) -> int:
        return int(self.sql("SELECT pg_total_relation_size('cdr')"))

    def query(self, number: object) -> str:
        start, end = self.workload.period
        where = f"subscriber = {number} AND at BETWEEN {start} AND {end}"
        return f"SELECT line FROM cdr WHERE {where} ORDER BY at;"

    def records(self, numbers: list[int]) -> list[str]:
        return self.sql(*map(self.query, numbers)).splitlines()

    def pgbench(self, seconds: int, *options: object) -> str:
        script = self.folder / "query.sql"
        last = FIRST_NUMBER + self.workload.subscribers - 1
        script.write_text(f"\\set n random({FIRST_NUMBER}, {last})\n{self.query(':n')}\n")
        words = [f"--client={CONNECTIONS}", f"--jobs={CORES}", f"--time={seconds}"]
        words += ["--no-vacuum", "--protocol=prepared", f"--file={script}"]
        return run(self.bin / "pgbench", *words, *options, env=self.environment)

    def query_rate(self, seconds: int) -> float:
        warm = "SELECT pg_prewarm('cdr'), pg_prewarm('by_subscriber')"
        self.sql("VACUUM ANALYZE cdr", "CHECKPOINT", "CREATE EXTENSION pg_prewarm", warm)
        self.pgbench(WARM_UP_SECONDS)
        return float(re.findall(r"^tps = ([\d.]+)", self.pgbench(seconds), re.MULTILINE)[0])

    def copy_until(self, files: Iterator[Path], until: Future[str]) -> int:
        copied = 0
        while not until.done():
            self.copy([next(files)])
            copied += FILE_RECORDS
        return copied

    def further_figures(self, load_rate: float) -> Figures:
        enough = int(load_rate * (self.trial.seconds + 2) / FILE_RECORDS) + 2 * CORES
        files = iter(self.workload.feed().warm_files(last=enough))
        options = (f"--rate={STEADY_RATE}", "--log", f"--log-prefix={self.folder}/latency")
        start = time.perf_counter()
        with ThreadPoolExecutor(CORES + 1) as pool:
            queries = pool.submit(self.pgbench, self.trial.seconds, *options)
            copied = sum(pool.map(self.copy_until, [files] * CORES, [queries] * CORES))
            queries.result()
        # At a fixed rate, the third column counts microseconds from the scheduled time.
        logs = [log.read_text().splitlines() for log in self.folder.glob("latency.*")]
        latencies = [int(line.split()[2]) / 1000 for log in logs for line in log]
        return {
            "busy_p50_ms": percentile(latencies, 50),
            "busy_p99_ms": percentile(latencies, 99),
            "busy_load_rate": copied / (time.perf_counter() - start),
        }
