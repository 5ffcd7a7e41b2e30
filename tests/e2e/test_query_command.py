"""`cdrstore query` for people, and the installed C++ client."""

import contextlib
import csv
import io
import json
import os
import pty
import subprocess
import unicodedata

import pytest

from harness import BINARY, NUMBER, ROOT, Site, boss_line, free_port

RECORDS = [
    boss_line(when="20170331235959", note="合肥市"),
    boss_line(when="20170418092802", kind="V", note='=cmd("a,b")'),
    boss_line(when="20170430235959", note="\x1b[2J\u009b"),
    boss_line(when="20170501000000", note="1.50"),
]
LAYOUT = {"name": "boss", "measures": {"fee": 10}, "types": {"V": {"fields": {"called": 10}}}}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("query")) as site:
        site.configure(layouts=[LAYOUT], column_codes={"MS": {"fields": ["type", 6], "mask": [6]}})
        site.load("a.cdr", RECORDS)
        site.load("b.cdr", RECORDS[:1])
        site.start()
        yield site


@pytest.fixture(params=["store", "server"])
def way(request, served):
    return ["--server", f"127.0.0.1:{served.port}"] if request.param == "server" else []


def on_terminal(site, *arguments):
    ours, theirs = pty.openpty()
    subprocess.run(site.command(*arguments), stdout=theirs, check=True)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while part := terminal.read(65536):
            shown += part
    return shown.decode()


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ([], [0, 1, 2, 3]),
        (["--month", "201704"], [1, 2]),
        (["--month", "2017-04", "--newest-first"], [2, 1]),
        (["--from", "2017/4/18", "--to", "2017年4月30日"], [1, 2]),
        (["--to", "2017-04-18 09:28"], [0, 1]),
        (["--from", "20170418092803", "--type", "P", "--limit", "1"], [2]),
        (["--month", "201801"], []),
    ],
)
def test_piped_records_are_as_written(served, way, options, wanted):
    assert served.query(NUMBER, *way, *options) == [RECORDS[i] for i in wanted]


def test_a_limit_says_how_to_go_on(served, way):
    cursor = served.run("query", NUMBER, *way, "--limit", 3).stderr.split()[-1]
    assert served.query(NUMBER, *way, "--cursor", cursor) == RECORDS[3:]


def test_a_terminal_gets_an_aligned_table_and_no_control_characters(served, way):
    rows = on_terminal(served, "query", NUMBER, *way).splitlines()
    assert rows[0].split() == "type 2 3 subscriber date time 9 10 11 called".split()
    starts = {
        sum(1 + (unicodedata.east_asian_width(c) == "W") for c in row[: row.rindex(" 5")])
        for row in rows[1:]
    }
    assert len(starts) == 1
    for name in ("table", "raw", "csv", "json"):
        shown = on_terminal(served, "query", NUMBER, *way, "--format", name)
        assert "x1b[2J" in shown and "\x1b" not in shown and "\u009b" not in shown


def test_csv_stays_text_in_a_spreadsheet(served, way):
    text = served.run("query", NUMBER, *way, "--format", "csv").stdout
    assert text.startswith("\ufeff")
    rows = list(csv.DictReader(io.StringIO(text[1:])))
    assert [row["10"] for row in rows] == ["合肥市", "", "\x1b[2J\u009b", "1.50"]
    assert (rows[1]["called"], rows[1]["time"]) == ('\'=cmd("a,b")', "'092802")


def test_json_holds_exact_values_by_name(served, way):
    def ask(*options):
        return json.loads(served.run("query", NUMBER, *way, "--format", "json", *options).stdout)

    assert ask()[1]["called"] == '=cmd("a,b")' and ask()[2]["10"] == "\x1b[2J\u009b"
    assert ask("--month", "201801") == []
    assert list(ask("--column", "MS")[0].values()) == ["P", "139****0412"]
    assert ask("--totals", "--month", "201705") == [{"type": "P", "count": "1", "fee": "1.50"}]


def test_source_names_every_file_that_brought_a_record(served):
    a, b = (
        f"{file['id']}:{file['name']}" for file in sorted(served.files(), key=lambda f: f["id"])
    )
    assert served.query(NUMBER, "--source")[:2] == [f"{a},{b}\t{RECORDS[0]}", f"{a}\t{RECORDS[1]}"]
    assert b in on_terminal(served, "query", NUMBER, "--source")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--month", "2017-04-18"], "takes a month"),
        (["--month", "201704", "--to", "2017-05-01"], "either"),
        (["--from", "18/04/2017"], "year first"),
        (["--from", "2017-05", "--to", "2017-04"], "after"),
        (["--format", "xml"], "csv or json"),
        (["--tls"], "needs --server"),
        (["--totals", "--source"], "does not go with"),
        (["--type", "x" * 17], "16 bytes"),
    ],
)
def test_wrong_usage_names_its_cause(served, options, cause):
    assert cause in served.run("query", NUMBER, *options, expect=2).stderr


def test_a_server_that_is_not_there_is_named(served):
    address = f"127.0.0.1:{free_port()}"
    assert address in served.run("query", NUMBER, "--server", address, expect=1).stderr


def test_the_manuals_program_builds_against_the_installed_client(served, tmp_path):
    manual = (ROOT / "docs/protocol.md").read_text()
    for language, name in [("cmake", "CMakeLists.txt"), ("cpp", "bill.cc")]:
        (tmp_path / name).write_text(manual.split(f"```{language}\n")[1].split("```")[0])
    cache = (BINARY.parent / "CMakeCache.txt").read_text().splitlines()
    same_tools = [
        f"-D{x}" for x in cache if x.startswith(("CMAKE_CXX_FLAGS:", "CMAKE_CXX_COMPILER:"))
    ]
    for command in [
        ["--install", BINARY.parent, "--component", "client", "--prefix", "prefix"],
        ["-S", ".", "-B", "out", "-GNinja", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix", *same_tools],
        ["--build", "out"],
    ]:
        subprocess.run(["cmake", *command], cwd=tmp_path, check=True)
    shown = subprocess.check_output([tmp_path / "out/bill", str(served.port), NUMBER], text=True)
    assert shown.split("\n")[:-1] == RECORDS
