"""Turns saved figures into Markdown tables."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from .system import Figures

Results = dict[str, Figures]


def whole(value: float) -> str:
    """Three significant digits are more than one run can tell."""
    return f"{float(f'{value:.3g}'):,.0f}"


COLUMNS: dict[str, tuple[str, Callable[[float], str]]] = {
    "records": ("Records", "{:,}".format),
    "load_rate": ("Loaded/s", whole),
    "settled_rate": ("Loaded and packed/s", whole),
    "bytes_per_record": ("Bytes a record", "{:.1f}".format),
    "query_rate": ("Queries/s", whole),
    "lines_per_query": ("Lines a query", whole),
    "p50_ms": ("Median, ms", "{:.2f}".format),
    "p99_ms": ("p99, ms", "{:.2f}".format),
    "busy_p99_ms": ("p99 while loading, ms", "{:.2f}".format),
    "busy_load_rate": ("Loaded/s meanwhile", whole),
    "audit_bytes_per_query": ("Audit bytes a query", whole),
    "peak_memory": ("Peak MiB", lambda value: f"{value / 2**20:,.0f}"),
    "seconds": ("Seconds", "{:.3f}".format),
    "note": ("Note", str),
}


@dataclass(frozen=True)
class Target:
    text: str
    ours: tuple[str, str]  # A result and its figure.
    theirs: tuple[tuple[str, str], ...]  # The highest counts. Empty: `ours` is in GiB.
    least: float = 0
    most: float = float("inf")

    def row(self, results: Results) -> list[str] | None:
        def value(source: tuple[str, str]) -> float | None:
            return results.get(source[0], {}).get(source[1])

        ours = value(self.ours)
        theirs = [x for x in map(value, self.theirs) if x is not None]
        if ours is None or (self.theirs and not theirs):
            return None
        ratio = ours / max(theirs, default=2**30)
        verdict = "met" if self.least <= ratio <= self.most else "**missed**"
        if absent := [name for name, figure in self.theirs if value((name, figure)) is None]:
            verdict += f", without {' and '.join(absent)}"
        bound = f"at least {self.least:.3g}" if self.least else f"at most {self.most:.3g}"
        return [self.text, bound, f"{ratio:.2f}", verdict]


def against(text: str, figure: str, ours: str, theirs: str, **bound: float) -> Target:
    return Target(text, (ours, figure), ((theirs, figure),), **bound)


LOADERS = tuple((name, "load_rate") for name in ("postgresql", "clickhouse", "hbase"))
TARGETS = [
    Target("Loading, to the fastest database", ("cdrstore", "load_rate"), LOADERS, least=3),
    Target("Loading and packing, to its loading", ("cdrstore", "settled_rate"), LOADERS, least=2),
    against("Bytes, to ClickHouse", "bytes_per_record", "cdrstore", "clickhouse", most=0.75),
    against("Queries/s, to PostgreSQL", "query_rate", "cdrstore", "postgresql", least=4),
    against("p99 while loading, to PostgreSQL", "busy_p99_ms", "cdrstore", "postgresql", most=0.5),
    Target("Peak memory, GiB", ("cdrstore", "peak_memory"), (), most=2),
    against("On HBase: loading, to its client", "load_rate", "on-hbase", "hbase", least=1.25),
    against("On HBase: queries/s, to its client", "query_rate", "on-hbase", "hbase", least=0.6),
    against("Tenfold: loading, to the usual", "load_rate", "tenfold", "usual", least=1 / 1.5),
    against("Tenfold: queries/s, to the usual", "query_rate", "tenfold", "usual", least=1 / 1.5),
]


def table(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = [headings, *rows]
    widths = [max(len(line[i]) for line in lines) for i in range(len(headings))]
    lines.insert(1, ["-" * width for width in widths])
    return "".join("| " + " | ".join(map(str.ljust, line, widths)) + " |\n" for line in lines)


def figure_table(heading: str, rows: Results) -> str:
    keys = [key for key in COLUMNS if any(key in figures for figures in rows.values())]
    cells = (
        [name, *(COLUMNS[key][1](figures[key]) if key in figures else "" for key in keys)]
        for name, figures in rows.items()
    )
    return table([heading, *(COLUMNS[key][0] for key in keys)], cells)


def render(peers: Results, shapes: Results) -> str:
    results = peers | shapes
    parts = [f"{machine}\n" for machine in sorted({x["machine"] for x in results.values()})]
    if peers:
        parts.append(figure_table("Store", {x["version"]: x for x in peers.values()}))
    if targets := [row for target in TARGETS if (row := target.row(results))]:
        parts.append(table(["Target", "Bound", "Measured", "Verdict"], targets))
    if rows := {x["summary"]: x for x in shapes.values() if "rows" not in x}:
        parts.append(figure_table("Shape", rows))
    parts += [figure_table(x["heading"], x["rows"]) for x in shapes.values() if "rows" in x]
    return "\n".join(parts)
