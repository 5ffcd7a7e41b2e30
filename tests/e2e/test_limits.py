"""The limits that the manual states: at them, just past them and, in the long form, far past them.

Limits on connections and deadlines are in test_hostile_clients.py.
"""

import gzip
import json
import os
import subprocess
import sys

import pytest

from faults import SOAK
from harness import SANITIZED
from intake_site import N, content, counts, files_below, record, states, stored, use_layout
from wire import Connection, frame

KIB, MIB, GIB = 2**10, 2**20, 2**30
MEMORY_MIB = 256
GOOD = record(text="good")

# A child's peak memory starts at its parent's, so a small process stands in between.
METER = """
import resource, subprocess, sys
seconds = int(sys.argv[1])
resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
code = subprocess.call(sys.argv[2:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
sys.exit(code)
"""


def sizes(just_past, *far_past):
    return [just_past, *far_past] if SOAK else [just_past]


def capped(site, *arguments, expect, cpu_seconds=20, memory_mib=MEMORY_MIB):
    """Runs a command, kills it past its CPU time, and checks its peak resident memory."""
    seconds = cpu_seconds * (50 if SANITIZED else 1)
    command = [sys.executable, "-c", METER, str(seconds), *site.command(*arguments)]
    result = subprocess.run(command, cwd=site.folder, capture_output=True, text=True)
    assert result.returncode == expect, result.stderr
    assert SANITIZED or int(result.stderr.split()[-1]) * KIB < memory_mib * MIB
    return result


def repeated_gzip(piece, times, level=9):
    """Members may follow each other, so gigabytes cost one compression."""
    return gzip.compress(piece, level) * times


def assert_refused_and_the_next_loads(site, path, cause):
    assert cause in capped(site, "load", path, site.write("next", [GOOD]), expect=3).stderr
    assert sorted(states(site)) == ["loaded", "refused"]
    assert site.query() == [GOOD]


@pytest.fixture(autouse=True)
def small_site(site):
    use_layout(site)
    site.configure(storage={"memory": f"{MEMORY_MIB}MiB"})


@pytest.mark.parametrize("mebibytes", sizes(1, 2048))
@pytest.mark.parametrize("filler", [b"x", b"|", b'"'])
def test_a_line_of_any_length_costs_only_itself(site, filler, mebibytes):
    use_layout(site, quote='"')
    site.configure(ingest={"limits": {"expansion": 10000}})
    before = gzip.compress(content([GOOD]) + record(2).encode())
    after = gzip.compress(content(["", record(3)]))
    path = site.write("a.gz", before + repeated_gzip(filler * MIB, mebibytes) + after)
    capped(site, "load", path, expect=3, cpu_seconds=60)
    assert stored(site) == [GOOD, record(3)]
    (rejects,) = files_below(site.rejects)
    assert 66 * KIB < rejects.stat().st_size < 67 * KIB


def test_a_record_is_measured_as_it_is_stored(site):
    use_layout(site, encoding="gbk")
    wide = record(text="東" * 21000)
    longest = wide + "x" * (64 * KIB - len(wide.encode()))
    site.load("a", content([longest, longest + "x"], "gbk"), expect=3)
    site.run("pack")
    site.start()
    with Connection(site.port) as connection:
        assert connection.query(N).lines == [longest]


@pytest.mark.parametrize("excess", sizes(1, 60000))
def test_keys_are_measured_in_bytes(site, excess):
    use_layout(site, type=3)
    number, kind, more = "号" * 10 + "12", "语" * 5 + "1", "3" * excess
    fits = record(kind, number=number)
    lines = [fits, record(kind + more, number=number), record(kind, number=number + more)]
    site.load("a", lines, expect=3)
    assert counts(site.files()[0]) == ("loaded", 3, 1, 0, 2)
    assert "32 bytes" in site.run("query", number + more, expect=2).stderr
    assert "16 bytes" in site.run("query", number, "--type", kind + more, expect=2).stderr
    site.start()
    with Connection(site.port) as connection:
        assert connection.query(number, kind=kind).lines == [fits]


def test_the_first_and_last_plausible_seconds(site):
    inside = [record(when=when) for when in ("19900101000000", "20991231235959")]
    outside = [record(when=when) for when in ("19891231235959", "21000101000000", "9" * 60000)]
    site.load("a", inside + outside, expect=3)
    assert site.query() == inside
    assert list(site.files()[0]["months"]) == ["199001", "209912"]


@pytest.mark.parametrize("size", sizes(64 * GIB + 1, 1024 * GIB))
def test_a_file_that_is_too_large_is_refused_unread(site, size):
    path = site.write("a", [record(2)])
    os.truncate(path, size)
    try:
        assert_refused_and_the_next_loads(site, path, "ingest.limits.content")
    finally:
        path.unlink()


def mebibyte_of_records():
    return content([record().ljust(32 * KIB - 1, "x")] * 32)


def test_any_file_may_expand_to_256_mib(site):
    path = site.write("a.gz", repeated_gzip(mebibyte_of_records(), 256))
    assert path.stat().st_size * 500 < 256 * MIB
    capped(site, "load", path, expect=0)
    assert counts(site.files()[0]) == ("loaded", 256 * 32, 1, 256 * 32 - 1, 0)


@pytest.mark.parametrize("mebibytes", sizes(257, 4096))
def test_a_file_that_expands_too_much_is_refused(site, mebibytes):
    path = site.write("a.gz", repeated_gzip(mebibyte_of_records(), mebibytes))
    assert_refused_and_the_next_loads(site, path, "ingest.limits.expansion")


def one_a_month(months):
    return [record(when=f"{1990 + i // 12}{1 + i % 12:02}01000000") for i in range(months)]


def test_a_file_may_have_120_months(site):
    capped(site, "load", site.write("a", one_a_month(120)), expect=0)
    assert site.query() == one_a_month(120)


@pytest.mark.parametrize("months", sizes(121, 12000))
def test_a_file_of_more_months_is_refused(site, months):
    site.configure(ingest={"limits": {"latest_year": 2999}})
    assert_refused_and_the_next_loads(site, site.write("a", one_a_month(months)), "120 months")


def test_a_file_may_have_a_million_bad_lines(site):
    capped(site, "load", site.write("a", b"x\n" * 10**6 + content([GOOD])), expect=3)
    assert counts(site.files()[0]) == ("loaded", 10**6 + 1, 1, 0, 10**6)


@pytest.mark.parametrize("lines", sizes(10**6 + 1, 10**8))
def test_a_file_of_more_bad_lines_is_refused(site, lines):
    path = site.write("a", content([record(2)]) + b"x\n" * lines)
    assert_refused_and_the_next_loads(site, path, "ingest.limits.rejects")


@pytest.mark.parametrize("titles", sizes(100, 10**7))
def test_a_header_must_be_in_the_first_100_lines(site, titles):
    use_layout(site, header=True, subscriber="number", time="time")
    table = content(["number|time|id|text", GOOD])
    capped(site, "load", site.write("a", b"title\n" * 99 + table), expect=0)
    late = site.write("b", b"title\n" * titles + table)
    assert "first 100 lines" in capped(site, "load", late, expect=3).stderr
    assert states(site) == ["loaded", "refused"]


@pytest.mark.parametrize("excess", sizes(1, 60000))
def test_a_term_with_too_many_digits_is_reported_and_not_rounded(site, excess):
    use_layout(site, measures={"fee": 4})
    widest, more = "9" * 27 + "." + "9" * 18, "9" * excess
    site.load("a", [record(*x) for x in enumerate([widest, widest, more + widest, widest + more])])
    twice = "1" + "9" * 27 + "." + "9" * 17 + "8"
    assert site.query(N, "--totals") == [f"|4|fee={twice}|fee.not_a_number=2"]


@pytest.mark.parametrize("groups", sizes(250_001, 3_000_000))
def test_statistics_have_at_most_250000_groups(site, groups):
    use_layout(site, type=3)
    lines = [record(i) for i in range(250_000)]
    lines += [record(f"x{i}", when="20170419000000") for i in range(groups - 250_000)]
    capped(site, "load", site.write("a", lines), expect=0)
    by_type = "stats", "--by", "type", "--format", "json"
    most = capped(site, *by_type, "--to", "20170418", expect=0, memory_mib=512)
    assert len(json.loads(most.stdout)) == 250_000
    assert "250000 groups" in capped(site, *by_type, expect=1, memory_mib=512).stderr


def test_the_length_of_a_body(site):
    site.start()
    for length, error in [(b"00244", "E400"), (b"00245", "E413"), (b"99999", "E413")]:
        with Connection(site.port) as connection:
            assert connection.ask(frame("QURY")[:-6] + length + b"0").error == error


@pytest.mark.parametrize("limit", [10**9, 2**32 + 1, 10**30])
def test_a_limit_of_more_than_nine_digits_is_wrong_usage(site, limit):
    site.load("a", [GOOD])
    assert site.query(N, "--limit", 10**9 - 1) == [GOOD]
    assert "--limit" in site.run("query", N, "--limit", limit, expect=2).stderr


@pytest.mark.parametrize("memory", ["127MiB", "0", "-1GiB", f"{2**24}TiB", "9" * 30])
def test_a_memory_budget_out_of_range_is_named(site, memory):
    site.configure(storage={"memory": memory})
    assert "storage.memory" in site.run("check-config", expect=2).stderr


@pytest.mark.parametrize("mebibytes", sizes(300, 3000))
def test_a_file_larger_than_the_memory_budget_loads_packs_and_is_read_within_it(site, mebibytes):
    path, text = site.folder / "a", os.urandom(500).hex()
    with path.open("w") as file:
        file.writelines(f"{record(i, text)}\n" for i in range(mebibytes * KIB))
    for command in (["load", path], ["pack"], ["verify"]):
        capped(site, *command, expect=0, cpu_seconds=mebibytes // 10)
    path.unlink()
    totals = capped(site, "query", N, "--totals", expect=0, cpu_seconds=mebibytes // 10)
    assert totals.stdout == f"|{mebibytes * KIB}\n"
