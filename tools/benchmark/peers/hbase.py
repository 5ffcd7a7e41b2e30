"""Standalone HBase through its own Java client, and cdrstore on the same through Thrift."""

import os

from ..peer import CONNECTIONS, Trial
from ..program_peer import ProgramPeer
from ..system import CLASSES, ROOT, Figures, run, setup
from ..workload import MONTH, YEAR
from .cdrstore import Cdrstore

SCRIPT = ROOT / "tools/hbase"
NAMESPACE = "bench"
TABLE = f"sdetail_{YEAR}{MONTH:02}"
WARM_UP_SECONDS = 10  # The same as in QueryRate.java.


class Standalone:
    def __init__(self, trial: Trial) -> None:
        self.folder = trial.folder / "hbase"
        # Its data is thrown away, so it need not stop in good order.
        trial.cleanup.callback(run, SCRIPT, "kill", "--dir", self.folder, "gateway0", "master0")
        self.gateway = run(SCRIPT, "start", "--dir", self.folder, "--port", "any", "--heap", "6g")

    def ask(self, *words: object) -> str:
        environment = os.environ | {"HBASE_DIR": str(self.folder), "CLASSPATH": str(CLASSES)}
        program = ("org.cdrstore.benchmark.HbaseRows", f"{NAMESPACE}:{TABLE}")
        options = ("-XX:+UseParallelGC", "-Xms2g")
        return run(SCRIPT, "java", *options, *program, *words, env=environment)

    def disk_bytes(self) -> int:
        return int(self.ask("bytes"))


class Hbase(ProgramPeer):
    def __init__(self, trial: Trial) -> None:
        super().__init__(trial)
        self.hbase = Standalone(trial)

    @staticmethod
    def install() -> None:
        setup("need_packages default-jdk-headless")
        sources = ROOT / "tools/benchmark/java"
        jars = run(SCRIPT, "classpath", "hbase").strip()
        files = (sources / "HbaseRows.java", sources / "QueryRate.java")
        run("javac", "-proc:none", "-cp", jars, "-d", CLASSES, *files)

    def ask(self, *words: object) -> str:
        return self.hbase.ask(*words)

    def disk_bytes(self) -> int:
        return self.hbase.disk_bytes()


class CdrstoreOnHbase(Cdrstore):
    def __init__(self, trial: Trial) -> None:
        self.hbase = Standalone(trial)
        hbase = {"gateways": self.hbase.gateway.split(), "namespace": NAMESPACE, "regions": 8}
        super().__init__(trial, storage={"engine": "hbase", "hbase": hbase})

    @staticmethod
    def install() -> None:
        Hbase.install()

    def version(self) -> str:
        return f"{super().version()} on HBase"

    def settle(self) -> None:
        self.hbase.ask("settle")

    def disk_bytes(self) -> int:
        return self.hbase.disk_bytes()

    def query_rate(self, seconds: int) -> float:
        self.server.bench(f"--connections={CONNECTIONS}", seconds=WARM_UP_SECONDS)
        return float(self.server.bench(f"--connections={CONNECTIONS}")["per_second"])

    def further_figures(self, load_rate: float) -> Figures:
        return {"peak_memory": self.server.peak_memory()}
