import csv
import gzip
import json
import random
import subprocess
import time
from collections import defaultdict
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from admin import audit_trail
from harness import Site, wait_until

PBX = {
    "name": "pbx",
    "files": "*.csv",
    "delimiter": ",",
    "quote": '"',
    "header": True,
    "subscriber": "who",
    "time": ["when"],
    "type": "kind",
    "measures": {"fee": "fee"},
}
HEADER = "who,when,kind,fee"


def stats(site, *options):
    return json.loads(site.run("stats", "--format", "json", *options).stdout, parse_float=Decimal)


def test_stats_equal_a_model(site):
    site.configure(layouts=[PBX])
    pick = random.Random(8).randrange
    rows = [
        (
            f"139{i % 97:08}",
            f"2017-0{3 + pick(2)}-{1 + pick(30):02} {pick(24):02}:{pick(60):02}:00",
            "VSD"[pick(3)],
            Decimal(i) / 100,
        )
        for i in range(3000)
    ]
    for name, part in [("a", rows[:1500]), ("b", rows[1000:2500]), ("c", rows[2400:])]:
        site.load(f"{name}.csv", [HEADER, *(",".join(map(str, row)) for row in part)])
    site.run("withdraw", site.files()[2]["id"])

    for by, key in {
        "day": lambda when, kind: (when[:10],),
        "hour": lambda when, kind: (when[:13] + ":00",),
        "type": lambda when, kind: (kind,),
        "month,type": lambda when, kind: (when[:7], kind),
    }.items():
        fees = defaultdict(list)
        for _, when, kind, fee in rows[:2500]:
            if "2017-03-10" <= when < "2017-04-21":
                fees[key(when, kind)].append(fee)
        found = stats(site, "--by", by, "--from", "2017-03-10", "--to", "2017-04-20")
        expected = [(*group, len(fees[group]), sum(fees[group])) for group in sorted(fees)]
        assert [tuple(row.values()) for row in found] == expected
        site.run("pack")


def test_stats_as_a_table_and_as_csv_report_what_is_not_a_number(site):
    site.configure(layouts=[PBX])
    site.load(
        "a.csv",
        [HEADER, "1,20170401000000,=A,0.1", "2,20170401000000,=A,n/a", "1,20170402000000,B,0.2"],
    )
    table = [line.split() for line in site.run("stats", "--by", "type").stdout.splitlines()]
    assert table == [
        ["type", "records", "fee", "fee.not_a_number"],
        ["=A", "2", "0.1", "1", "█" * 30],
        ["B", "1", "0.2", "0", "█" * 15],
        ["total", "3", "0.3", "1"],
    ]
    text = site.run("stats", "--by", "type", "--type", "=A", "--format", "csv").stdout
    assert list(csv.reader(text.splitlines()))[1:] == [["'=A", "2", "0.1", "1"]]
    assert stats(site, "--month", "201801") == []
    site.run("stats", "--by", "week", expect=2)


def test_stats_as_loaded_before_a_time(site):
    site.configure(layouts=[PBX])
    site.load("a.csv", [HEADER, "1,20170401000000,A,1"])
    site.load("b.csv", [HEADER, "1,20170401000000,A,2"])
    cut = int(time.time()) + 1
    wait_until(lambda: time.time() > cut + 0.05)
    site.load("late.csv", [HEADER, "1,20170401000000,A,1", "1,20170401000000,A,4"])
    before = ["--loaded-before", datetime.fromtimestamp(cut, UTC).isoformat()]
    assert [stats(site)[0]["fee"], stats(site, *before)[0]["fee"]] == [7, 3]
    site.run("withdraw", site.files()[1]["id"])
    assert "1 files that were loaded at that time" in site.run("stats", *before).stderr


@pytest.mark.parametrize("compression", ["zstd", "gzip"])
def test_an_export_loads_back_whatever_the_layouts(site, compression):
    site.configure(layouts=[PBX])
    odd = [
        '"a%41",20170430235959,"语音%",1.5,\t',
        '10086,20170401000000,,"2" ',
        "10086,20170402000000,x," + "9" * 65000,
    ]
    site.load("a.csv", [HEADER, *odd, "10086,20170501000000,next month,1"])
    site.load("b.csv", ["fee,kind,when,who", "7,B,20170403000000,10086"])
    site.load("overlap.csv", [HEADER, odd[0]])
    site.run("export", "out", "--month", "201704", "--compression", compression)
    assert [path.name for path in (site.folder / "out").iterdir()] == ["month=201704"]
    assert audit_trail(site)[-1].items() >= {"action": "export", "records": 4}.items()
    if compression == "gzip":
        text = b"".join(gzip.decompress(path.read_bytes()) for path in site.folder.glob("out/*/*"))
        assert b"\n10086\t2017-04-03 00:00:00\tB\t7,B,20170403000000,10086\n" in text

    other = Site(site.folder / "other")
    other.run("load", site.folder / "out")
    other.configure(layouts=[PBX])
    for number in ["10086", "a%41"]:
        options = ["--month", "201704", "--format", "json"]
        assert other.query(number, *options) == site.query(number, *options)
    assert stats(other, "--by", "day,type") == stats(site, "--by", "day,type", "--month", "201704")

    before = stats(site)
    site.run("load", "out")
    assert stats(site) == before
    assert "exists" in site.run("export", "out", "--month", "201704", expect=1).stderr
    assert "no records" in site.run("export", "out", "--month", "201801").stderr

    part = max(site.folder.glob("out/*/*"), key=lambda path: path.stat().st_size)
    whole = part.read_bytes()
    for damaged in [whole[:-4], whole[:-1] + bytes([whole[-1] ^ 1])]:
        assert "refused" in other.load(part.name, damaged, expect=3).stderr
    if compression == "zstd":
        assert "XXH64" in subprocess.check_output(["zstd", "-lv", part], text=True)
