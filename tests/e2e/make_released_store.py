"""Writes released/format-N.tar.xz for test_released_stores.py: `make_released_store.py N`.

Run it once for each new store format, and never change a file that was released. The records that
it expects come from the input files, not from the program's answers.
"""

import csv
import hashlib
import json
import shutil
import sys
import tarfile
import tempfile
from collections import defaultdict
from pathlib import Path

from harness import NUMBER, Site, boss_line
from wire import Connection

RELEASED = Path(__file__).parent / "released"
LAYOUTS = [
    {
        "name": "switch",
        "files": "*.csv",
        "delimiter": ",",
        "quote": '"',
        "header": True,
        "subscriber": "caller",
        "time": ["start"],
        "type": "service",
    },
    {"name": "boss"},
]
PAGE = 3
PATHS = ("path", "rejects_file")


def digest(lines):
    return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()


def generate(site, name, *options):
    site.run("generate", name, "--subscribers", 8, *options)
    (path,) = (site.folder / name).iterdir()
    return path


def fill(site):
    """Leaves runs of every kind and ledger entries of every state. Returns the visible files."""
    visible = []

    def load(path, expect=0):
        site.run("load", path, expect=expect)
        visible.append(path)
        return site.files()[-1]["id"]

    for codec, month in [("zstd", 201701), ("snappy", 201702), ("none", 201703)]:
        site.configure(layouts=LAYOUTS, storage={"pack_codec": codec})
        load(generate(site, codec, "--records", 2000, "--month", month))
        odd = [boss_line(when=f"{month}18092802", note=f"東|{i}" * i) for i in range(40)]
        load(site.write(f"odd-{month}", odd))
        site.run("pack")
    load(generate(site, "switch", "--records", 1000, "--layout", "csv"))
    wrong = load(site.write("wrong", [boss_line(note="wrong"), boss_line(note="twice")]))
    load(site.write("overlapping", [boss_line(note="twice"), boss_line("号码")]))
    site.run("pack")
    site.run("withdraw", wrong, "--reason", "wrong tariff")
    visible.remove(site.folder / "wrong")

    first = load(site.write("rated", [boss_line(note="rated")]))
    visible[-1] = site.write("rerated", [boss_line(note="rerated")])
    site.run("replace", first, "--with", visible[-1])
    large = [boss_line(when="20170501000000", note=f"{i:0200}") for i in range(24000)]
    load(site.write("large", large))
    load(site.write("flawed", [boss_line(note="sound"), "a bad line"]), expect=3)
    site.run("load", visible[0])
    site.run("load", site.folder / "wrong", expect=3)
    return visible


def records_by_subscriber(paths):
    records = defaultdict(set)
    for path in paths:
        lines = path.read_text().splitlines()
        if path.suffix == ".csv":
            for line, row in zip(lines[1:], csv.DictReader(lines), strict=True):
                records[row["caller"]].add(line)
        else:
            for line in filter(lambda line: line.endswith("$"), lines):
                records[line.split("|")[5]].add(line)
    return records


def first_cursor(site):
    """Asks a copy, as a server would pack the fresh runs."""
    with Site(site.folder / "copy") as copy:
        shutil.copytree(site.data, copy.data)
        copy.start()
        with Connection(copy.port) as connection:
            return connection.query(NUMBER, limit=PAGE).cursor


def without_owner(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def main(number):
    with tempfile.TemporaryDirectory() as folder, Site(folder) as site:
        records = records_by_subscriber(fill(site))
        expected = {
            "records": {subscriber: digest(lines) for subscriber, lines in records.items()},
            "files": [{k: v for k, v in x.items() if k not in PATHS} for x in site.files()],
            "cursor": first_cursor(site),
        }
        site.write("expected.json", json.dumps(expected, indent=1).encode())
        site.run("backup", "backup")
        with tarfile.open(RELEASED / f"format-{number}.tar.xz", "x:xz") as archive:
            for name in ("expected.json", "var", "backup"):
                archive.add(site.folder / name, name, filter=without_owner)


if __name__ == "__main__":
    main(int(sys.argv[1]))
