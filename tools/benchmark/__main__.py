"""Measures cdrstore and its peers on the same files. docs/performance.md has the method."""

import argparse
import json
import os
import shutil
import signal
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path

from .commands import measure_commands
from .peer import Peer, Trial, measure
from .peers.cdrstore import Cdrstore
from .peers.clickhouse import Clickhouse
from .peers.hbase import CdrstoreOnHbase, Hbase
from .peers.postgresql import Postgresql
from .peers.rocksdb import Rocksdb
from .report import Results, render
from .shapes import SHAPES as DATA_SHAPES
from .shapes import Shape
from .system import BenchError, Figures, describe_machine, say, setup
from .ways import measure_ways
from .workload import FILE_RECORDS, Workload

PEERS: dict[str, type[Peer]] = {
    "cdrstore": Cdrstore,
    "postgresql": Postgresql,
    "clickhouse": Clickhouse,
    "hbase": Hbase,
    "on-hbase": CdrstoreOnHbase,
    "rocksdb": Rocksdb,
}
SHAPES = {
    "ways": Shape("Ways of asking", lambda usual: usual, measure_ways),
    "commands": Shape("Commands", lambda usual: usual, measure_commands),
} | DATA_SHAPES


def record_count(text: str) -> int:
    if int(text) <= 0 or int(text) % FILE_RECORDS:
        raise argparse.ArgumentTypeError(f"must be a positive multiple of {FILE_RECORDS}")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tools/bench",
        description=__doc__,
        epilog=f"Peers: {', '.join(PEERS)}. Shapes: {', '.join(SHAPES)}.",
    )
    add = parser.add_argument
    kinds = ("peers", "shapes", "report")
    add("kind", nargs="?", choices=kinds, default="peers", help="report only prints saved results")
    add("names", nargs="*", metavar="NAME", help="which peers or shapes (default: all)")
    add("--records", type=record_count, default=20_000_000, help="default: %(default)s")
    add("--hbase-records", type=record_count, help="for both HBase rows (default: --records)")
    add("--seconds", type=int, default=10, help="of each query phase (default: %(default)s)")
    folder = Path(f"/var/tmp/cdrstore-bench-{os.getuid()}")
    add("--dir", type=Path, default=folder, help="for files, stores and results (%(default)s)")
    arguments = parser.parse_intermixed_args()
    known = list(PEERS if arguments.kind == "peers" else SHAPES)
    if unknown := [name for name in arguments.names if name not in known]:
        parser.error(f"{unknown[0]} is not one of {', '.join(known)}")
    arguments.names = arguments.names or known
    return arguments


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.folder: Path = arguments.dir.resolve()
        self.usual = Workload.usual(self.folder / "files", arguments.records)
        self.results = self.folder / "results" / str(arguments.records)
        self.results.mkdir(parents=True, exist_ok=True)
        if self.folder.stat().st_uid != os.getuid():
            raise BenchError(f"{self.folder} is somebody else's; choose another --dir")

    def attempt(self, name: str, workload: Workload, work: Callable[[Trial], Figures]) -> bool:
        """One failure does not cost the other results."""
        saved, folder = self.results / f"{name}.json", self.folder / f"store-{os.getpid()}"
        saved.unlink(missing_ok=True)
        say(f"{name}: starting")
        try:
            with ExitStack() as cleanup:
                folder.mkdir()
                cleanup.callback(shutil.rmtree, folder)
                figures = work(Trial(workload, folder, self.arguments.seconds, cleanup))
        except BenchError as error:
            say(f"{name}: FAILED: {error}")
            return False
        saved.write_text(json.dumps(figures | {"machine": describe_machine()}, indent=1))
        return True

    def peer(self, name: str) -> bool:
        def work(trial: Trial) -> Figures:
            PEERS[name].install()
            return measure(name, PEERS[name](trial))

        records = self.arguments.hbase_records if "hbase" in name else None
        workload = Workload.usual(self.usual.cache, records) if records else self.usual
        return self.attempt(name, workload, work)

    def shape(self, name: str) -> bool:
        shape = SHAPES[name]
        workload = shape.workload(self.usual)
        done = self.attempt(name, workload, lambda x: shape.measure(x) | {"summary": shape.summary})
        if workload != self.usual:  # Together they would fill a disk, and are quick to make again.
            shutil.rmtree(workload.folder, ignore_errors=True)
        return done

    def saved(self, names: Iterable[str]) -> Results:
        paths = {name: self.results / f"{name}.json" for name in names}
        return {name: json.loads(path.read_text()) for name, path in paths.items() if path.exists()}


def main() -> int:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped.
    bench = Bench(arguments)
    done = []
    if arguments.kind != "report":
        if "CDRSTORE" not in os.environ:
            setup("configure; compile cdrstore")
        done = list(map(bench.peer if arguments.kind == "peers" else bench.shape, arguments.names))
    print(render(bench.saved(PEERS), bench.saved(SHAPES)), end="")
    return 0 if all(done) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchError as error:
        sys.exit(f"tools/bench: {error}")
    except KeyboardInterrupt:
        sys.exit("tools/bench: interrupted")
