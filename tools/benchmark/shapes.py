"""cdrstore alone, on shapes of data and of queries other than the usual workload."""

import os
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from .peer import CONNECTIONS, Trial
from .server import Server
from .system import BenchError, Figures, files_under, percentile, say, timed
from .workload import FILE_RECORDS, Workload

CSV_LAYOUT = {"name": "switch", "files": "*.csv", "delimiter": ",", "quote": '"', "header": True}
CSV_LAYOUT |= {"subscriber": "caller", "time": ["start"], "type": "service"}
SLICES = 10
COLD_QUERIES = 200


@dataclass(frozen=True)
class Shape:
    summary: str
    workload: Callable[[Workload], Workload]  # From the usual one.
    measure: Callable[[Trial], Figures]


def pack(server: Server, load_seconds: float) -> Figures:
    records = server.trial.workload.records
    pack_seconds = timed(lambda: server.run("pack"))
    if (count := server.count()) != records:
        raise BenchError(f"the store holds {count:,} records of {records:,}")
    return {
        "records": records,
        "load_rate": records / load_seconds,
        "settled_rate": records / (load_seconds + pack_seconds),
        "bytes_per_record": server.disk_bytes() / records,
        "peak_memory": server.peak_memory(),
    }


def load_and_pack(server: Server) -> Figures:
    return pack(server, server.load(server.trial.workload.warm_files()))


def query_figures(bench: Figures) -> Figures:
    return {
        "query_rate": bench["per_second"],
        "lines_per_query": bench["lines"] / bench["replies"],
        "p50_ms": bench["p50_ms"],
        "p99_ms": bench["p99_ms"],
    }


def plain(trial: Trial) -> Figures:
    server = Server(trial, **({"layouts": [CSV_LAYOUT]} if trial.workload.layout == "csv" else {}))
    return load_and_pack(server) | query_figures(server.warm_bench())


def one_subscriber(trial: Trial) -> Figures:
    server = Server(trial)
    figures = load_and_pack(server) | query_figures(server.warm_bench("--limit=50"))
    newest = server.bench("--connections=1", "--limit=50", "--newest-first", seconds=1)
    whole = server.bench("--connections=1", "--requests=1")
    note = f"first pages of 50; newest first, alone: {newest['p50_ms']:.2f} ms; "
    note += f"one reply of everything: {whole['lines'] / whole['seconds']:,.0f} records/s"
    return figures | {"note": note, "peak_memory": server.peak_memory()}


def trickle(trial: Trial) -> Figures:
    """Nothing is packed on demand, so queries meet the store as the background work leaves it."""
    server = Server(trial)
    delays = []
    for file in server.stage(trial.workload.warm_files()):
        start = time.perf_counter()
        server.drop(file)
        server.wait_until_loaded(pause=0.002)
        delays.append(time.perf_counter() - start)
        time.sleep(max(0, 1 - delays[-1]))
    note = f"drop to queryable: median {percentile(delays, 50) * 1000:.0f} ms, "
    note += f"worst {max(delays) * 1000:.0f} ms; not packed on demand"
    figures = {"records": server.count(), "note": note, "peak_memory": server.peak_memory()}
    return figures | query_figures(server.warm_bench())


def unpacked(trial: Trial) -> Figures:
    server = Server(trial)
    seconds = server.load(trial.workload.warm_files())
    bench = server.bench(f"--connections={CONNECTIONS}", seconds=2)
    figures = {"records": server.count(), "load_rate": trial.workload.records / seconds}
    return figures | query_figures(bench) | {"peak_memory": server.peak_memory()}


def cold(trial: Trial) -> Figures:
    server = Server(trial)
    records = load_and_pack(server)["records"]
    server.stop()
    os.sync()
    for path in filter(os.path.isfile, files_under(server.var / "data")):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    note = (
        f"start: {timed(server.start):.2f} s; the first {COLD_QUERIES} queries, on one connection"
    )
    bench = server.bench("--connections=1", f"--requests={COLD_QUERIES}")
    return {"records": records, "note": note} | query_figures(bench)


def in_slices(trial: Trial) -> Figures:
    """Deletes each slice once it is loaded. The server is frozen while the next is generated."""
    workload = trial.workload
    server = Server(trial)
    seconds, step = 0.0, workload.file_count // SLICES
    for first in range(1, workload.file_count + 1, step):
        with server.frozen():
            files = workload.warm_files(first, first + step - 1)
        seconds += server.load(files)
        say(f"{(first - 1 + len(files)) * FILE_RECORDS:,} records in {seconds:.0f} s")
        with server.frozen():
            shutil.rmtree(workload.folder)
            for file in files_under(server.var / "archive"):
                file.unlink()
    return pack(server, seconds) | query_figures(server.warm_bench())


def scaled(usual: Workload, factor: float) -> Workload:
    return Workload.usual(usual.cache, max(FILE_RECORDS, int(usual.records * factor)))


SHAPES = {
    "usual": Shape("The usual workload", lambda x: x, plain),
    "sparse": Shape(
        "10 records a subscriber", lambda x: replace(x, subscribers=x.records // 10), plain
    ),
    "one-subscriber": Shape(
        "One subscriber", lambda x: replace(scaled(x, 1 / 4), subscribers=1), one_subscriber
    ),
    "small-files": Shape(
        "Files of 50 records",
        lambda x: replace(scaled(x, 1 / 20), file_count=scaled(x, 1 / 20).records // 50),
        plain,
    ),
    "one-file": Shape("One file", lambda x: replace(x, file_count=1), plain),
    "trickle": Shape(
        "A file of 10,000 records each second",
        lambda x: replace(x, records=600_000, file_count=60, subscribers=3000),
        trickle,
    ),
    "unpacked": Shape("The first 2 s after loading", lambda x: x, unpacked),
    "six-months": Shape(
        "Six months a query", lambda x: replace(x, months=6, subscribers=x.subscribers // 6), plain
    ),
    "cold": Shape("A cold cache", lambda x: x, cold),
    "csv": Shape("Quoted CSV with other columns", lambda x: replace(x, layout="csv"), plain),
    "tenfold": Shape("Ten times the records", lambda x: replace(scaled(x, 10), seed=3), in_slices),
}
