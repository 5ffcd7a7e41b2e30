"""Files as people really send them: each is read like the clean one, or the cause is named."""

import gzip
import io
import json
import os
import random
import tarfile
import zipfile

import pytest

from harness import ROOT, boss_line
from intake_site import N, T, content, counts, record, records, stored, use_layout
from wire import Connection


@pytest.fixture(autouse=True)
def simple_layout(site):
    use_layout(site)


CSV = {"delimiter": ",", "quote": '"'}
NAMED = CSV | {"header": True, "subscriber": "caller", "time": "start_time"}


def rejected_lines(site):
    lines = json.loads(site.run("rejects", "--lines", "--json").stdout)
    return [(line["line"], line["reason"]) for line in lines]


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name.replace("_", "."), data)
    return buffer.getvalue()


def test_a_bad_line_is_kept_with_its_number_and_reason(site):
    lines = records(10)
    lines[6] = record(7, when="x")
    site.load("a", lines, expect=3)
    (entry,) = site.files()
    assert counts(entry) == ("loaded", 10, 9, 0, 1)
    (kept,) = site.rejects.rglob("*.rejects")
    assert kept.read_text() == f"7\trejected: invalid time\t{lines[6]}\n"
    assert stored(site) == sorted(lines[:6] + lines[7:])


def test_records_of_one_second_are_all_kept_and_page_in_either_order(site):
    lines = [*records(2000), record(7, "legA"), record(7, "legB")]
    site.load("a", lines + lines[:3])
    assert counts(site.files()[0]) == ("loaded", 2005, 2002, 3, 0)
    site.start()
    with Connection(site.port) as client:
        oldest_first = client.pages(N, 50)
        assert sorted(oldest_first) == sorted(lines)
        assert client.pages(N, 50, order="D") == oldest_first[::-1]


def test_text_holding_the_delimiter(site):
    layout = {"subscriber": 2, "time": 3}
    site.configure(
        layouts=[
            layout | {"name": "quoted", "files": "quoted", "quote": '"'},
            layout | {"name": "counted", "files": "counted", "field_count": 4},
            layout | {"name": "bare"},
        ]
    )
    site.load("quoted", [f'"a|""b"""|{N}|{T}|1'])
    site.load("counted", [f"a|{N}|{T}|2", f"a|{N}|{T}|3|b", f"a|10086|{T}|{N}|{T}|4"], expect=3)
    site.load("bare", [f"a|{N}|{T}|5", f"a|b|{N}|{T}|6"], expect=3)
    assert stored(site) == [f'"a|""b"""|{N}|{T}|1', f"a|{N}|{T}|2", f"a|{N}|{T}|5"]
    assert site.query("10086") == site.query("b") == []


def test_a_line_break_in_a_quoted_field_rejects_that_one_record(site):
    use_layout(site, **CSV)
    good = [f"{N},{T},{i},ok" for i in range(3)]
    broken = f'{N},{T},8,"one\n{N},{T},9,inside\ntwo"'
    site.load("a", [good[0], broken, f'{N},{T},7,"open', good[1], good[2]], expect=3)
    assert stored(site) == good
    assert rejected_lines(site) == [
        (2, "line break inside the record"),
        (5, "quoted field is not closed"),
    ]
    site.run("retry", expect=3)
    assert stored(site) == good


def test_glued_boss_records_are_rejected_but_a_dollar_in_a_text_is_not(site):
    site.configure(layouts=[{"name": "boss"}])
    one, two = boss_line(note="1"), boss_line(note="2")
    good = [boss_line(note="$5"), boss_line(note="$")]
    site.load("a", [one + two, f"{one}|{two}", one + two[:30], one[:-1], *good], expect=3)
    assert stored(site) == sorted(good)


def test_a_cut_record_and_the_whole_one_after_it_are_not_one_record(site):
    site.configure(layouts=[{"name": "boss"}])
    whole, other = boss_line(note="LBMP2014"), boss_line(number="13800000000", kind="V")
    with_peer_and_end = boss_line(note="7|13800000000|20170418|093000")
    glued = [whole[:cut] + other for cut in range(whole.index("551"), len(whole))]
    site.load("a", [whole, *glued, with_peer_and_end], expect=3)
    assert stored(site) == sorted([whole, with_peer_and_end])


def test_a_glued_line_needs_no_neighbours_to_be_seen(site):
    site.load("a", [record(1) + record(2, number="13800000000")], expect=3)
    with_peer_and_end = f"{N}|{T}|SIP/13800000000|20170418093000|118"
    site.load("b", [with_peer_and_end])
    assert stored(site) == [with_peer_and_end]


def test_glued_records_without_a_terminator_stay_rejected_until_mended(site):
    site.load("a", [record(1), record(2) + record(3), record(4)], expect=3)
    assert rejected_lines(site) == [(2, "two records on one line")]
    site.run("retry", expect=3)
    assert stored(site) == [record(1), record(4)]
    kept = site.folder / site.files()[-1]["rejects_file"]
    kept.write_text(kept.read_text().replace(record(3), "\n" + record(3)))
    site.run("retry")
    assert stored(site) == records(4)


def test_each_record_goes_to_the_month_of_its_own_wall_clock(site):
    times = ["20170430235959", "20170501000000", "20170501003000"]
    times += [f"2016{month:02}15120000" for month in range(1, 13)]
    path = site.write("a", [record(when=when) for when in times])
    site.run("load", path, env=os.environ | {"TZ": "America/Los_Angeles"})
    months = {f"2016{month:02}": 1 for month in range(1, 13)} | {"201704": 1, "201705": 2}
    assert site.files()[0]["months"] == months
    assert site.query(N, "--month", "201705") == [record(when=when) for when in times[1:3]]
    assert site.query() == [record(when=when) for when in sorted(times)]


def test_hours_that_daylight_saving_skips_or_repeats_are_kept_as_written(site):
    site.configure(time_zone="Europe/Berlin")
    times = ["20170326023000", "20171029023000"]
    site.load("a", [record(when=when) for when in times])
    for when in times:
        assert site.query(N, "--from", when, "--to", when) == [record(when=when)]


def test_impossible_and_implausible_times_make_no_table(site):
    times = ["20170231092802", "20170418246000", "00010418092802", "99990418092802", ""]
    site.load("a", [record(), *(record(when=when) for when in times)], expect=3)
    assert counts(site.files()[0]) == ("loaded", 6, 1, 0, 5)
    assert [m["month"] for m in json.loads(site.run("verify", "--json").stdout)] == ["201704"]


def test_usual_spellings_of_a_time_need_no_format(site):
    exact = ["2017-04-18 09:28:02", "2017-04-18T01:28:02Z", "2017年4月18日 09:28:02", f"  {T}\t"]
    site.load("a", [record(when=when) for when in [*exact, "2017/4/18 9:28"]])
    assert len(site.query(N, "--from", T, "--to", T)) == len(exact)
    assert len(site.query(N, "--from", "20170418092800", "--to", "20170418092800")) == 1


def test_an_ambiguous_date_asks_for_a_format(site):
    line = record(when="04/05/2017 09:28")
    assert "time_format" in site.load("a", [line], expect=3).stderr
    use_layout(site, time_format="%d/%m/%Y %H:%M")
    site.load("a", [line])
    assert site.query(N, "--month", "201705") == [line]


@pytest.mark.parametrize(
    ("time_format", "when"),
    [
        ("%Y%m%d%H%M%S", T),
        ("%Y%m%d %H%M%S", "20170418 092802"),
        ("%d%m%Y%H%M%S", "18042017092802"),
        ("%Y-%d-%m %T", "2017-18-04 09:28:02"),
        ("%d.%m.%Y %H:%M:%S.%f", "18.04.2017 09:28:02.250"),
        ("%d-%b-%Y %I:%M:%S %p %z", "17-Apr-2017 09:28:02 PM -0400"),
        ("%Y-%m-%dT%H:%M:%S%z", "2017-04-18T06:58:02+05:30"),
        ("%Y-%m-%dT%H:%M:%SZ", "2017-04-18T01:28:02Z"),
        ("%a %b %d %T %Z %Y", "Tue Apr 18 01:28:02 UTC 2017"),
        ("%a %b %d %T %Z %Y", "Tue Apr 18 09:28:02 CST 2017"),
        ("%a %b %d %T %Z %Y", "Tue Apr 18 09:28:02 GMT+08:00 2017"),
        ("%d%m%Y %H%M%S", "18042017|092802"),
        ("%d%m%Y%H%M%S", "18042017|092802"),
    ],
)
def test_time_formats_with_and_without_separators(site, time_format, when):
    fields = [2, 3] if "|" in when else [2]
    use_layout(site, time=fields, time_format=time_format, quote="none", terminator="none")
    site.load("a", [record(when=when)])
    assert site.query(N, "--from", T, "--to", T) == [record(when=when)]


def test_subscribers_are_normalised_and_records_are_not(site):
    same = [record(number=n) for n in (N, f"+86{N}", f"86{N}", f"0086{N}", f" {N}\u00a0")]
    others = [record(number=n) for n in ("10086", "client1")]
    bad = [record(number=n) for n in ("", "1" * 33, "1.39E+10", "13,900,000,412", f'"{N}"')]
    site.load("a", same + others + bad, expect=3)
    assert stored(site) == stored(site, f"+86{N}") == sorted(same)
    assert site.query("10086") + site.query("client1") == others
    assert [line for line, _ in rejected_lines(site)] == [8, 9, 10, 11, 12]


def test_gbk_is_decoded_before_it_is_split_at_any_buffer_edge(site):
    use_layout(site, encoding="gbk", field_count=4)
    assert b"|" in "東".encode("gbk")
    lines = [record(i, "東西" * (1 + i % 50) + "東") for i in range(9000)]
    site.load("a", content(lines, "gbk"))
    assert stored(site) == sorted(lines)


def test_the_wrong_encoding_is_named_and_stores_no_garbled_text(site):
    result = site.load("a", content([record(1), record(2, "東西")], "gbk"), expect=3)
    assert "encoding" in result.stderr and stored(site) == [record(1)]
    # In GBK the second text is valid UTF-8 by chance.
    result = site.load("b", content([record(3, "合肥"), record(4, "谢谢")], "gbk"), expect=3)
    assert "encoding" in result.stderr and stored(site) == [record(1)]
    use_layout(site, encoding="gbk")
    assert "UTF-8" in site.load("c", [record(5, "合肥")], expect=3).stderr
    site.run("retry", 1, 2)
    assert stored(site) == [record(1), record(2, "東西"), record(3, "合肥"), record(4, "谢谢")]


LINES = [record(i, "合肥") for i in range(3)]
CLEAN = content(LINES)
SAVED = {
    "bom.txt": b"\xef\xbb\xbf" + CLEAN,
    "crlf.txt": CLEAN.replace(b"\n", b"\r\n"),
    "cr.txt": CLEAN.replace(b"\n", b"\r"),
    "blank.txt": b"\n \n" + CLEAN.replace(b"\n", b"\n\r\n|||\n") + b"\x1a",
    "unended.txt": CLEAN[:-1],
    "utf16.txt": CLEAN.decode().encode("utf-16"),
    "joined.txt": b"".join(b"\xef\xbb\xbf" + content([line]) for line in LINES),
    "a.txt.gz": gzip.compress(CLEAN[:40]) + gzip.compress(CLEAN[40:]),
    "a.zip": zipped(a_txt=content(LINES[:1])[:-1], b_txt=content(LINES[1:])),
}


@pytest.mark.parametrize("name", SAVED)
def test_ways_of_saving_a_file_change_nothing(site, name):
    use_layout(site, files="*.txt")
    site.load(name, SAVED[name])
    assert counts(site.files()[0]) == ("loaded", 3, 3, 0, 0)
    assert stored(site) == LINES


HEADED = {
    "case": ["CALLER,Start Time,note", f"{N},{T},x"],
    "order": ["note,start_time,caller", f"x,{T},{N}"],
    "separator": ["caller;start_time;note", f"{N};{T};1,5"],
    "title": ["Calls of April,,", "", "sep=,", '"caller","start_time",note', f"{N},{T},x"],
    "types": ["caller,start_time,note", "VARCHAR(50),DATETIME,TEXT", f"{N},{T},x"],
    "joined": ["caller,start_time,note", "caller,start_time,note", f"{N},{T},x"],
}


@pytest.mark.parametrize("name", HEADED)
def test_a_header_is_found_and_is_no_record(site, name):
    use_layout(site, **NAMED)
    site.load("a", HEADED[name])
    assert counts(site.files()[0]) == ("loaded", 1, 1, 0, 0)
    assert site.query(N, "--from", T, "--to", T) == HEADED[name][-1:]


def test_a_header_of_numbered_columns_hides_no_bad_record(site):
    use_layout(site, header=True, **CSV)
    site.load("a", ["Report", "who;when;what", f"{N};x;1", f"{N};{T};2"], expect=3)
    site.load("b", [f"{N},{T},3"])
    assert stored(site) == [f"{N},{T},3", f"{N};{T};2"]
    assert rejected_lines(site) == [(3, "invalid time")]


NOISE = content(record(i, random.Random(i).randbytes(20).hex()) for i in range(20000))
PACKED = gzip.compress(NOISE, 1)
TRAILER = {"trailer": r"^END\|(\d+)$"}
REFUSED = {
    "separator": ({}, content([f"{N};{T};1;x"]), "';'"),
    "tabs": ({}, content([f"{N}\t{T}\t1\tx"]), "tab"),
    "count": (TRAILER, content([*records(3), "END|4"]), "counts 4 records, but it holds 3"),
    "no trailer": (TRAILER, content(records(3)), "trailer"),
    "cut gzip": ({}, PACKED[:-3000], "truncated"),
    "gzip without its end": ({}, PACKED[:-4], "truncated"),
    "gzip checksum": ({}, PACKED[:-8] + bytes(4) + PACKED[-4:], "damaged"),
    "cut zip": ({}, zipped(a=NOISE)[:-30], "truncated"),
    "tar": ({}, gzip.compress(tarfile.TarInfo("a").tobuf() + CLEAN), "tar archive"),
    "no layout": ({"files": "*.csv"}, CLEAN, "no layout"),
    "no column": (NAMED, content(["caller,end_time", f"{N},{T}"]), "start_time"),
    "two headers": (NAMED, content(HEADED["case"] + HEADED["order"]), "second header"),
    "unmarked utf-16": ({}, CLEAN.decode().encode("utf-16le"), "encoding"),
    "months": (
        {},
        content(record(when=f"{y}{m:02}01000000") for y in range(2000, 2011) for m in range(1, 13)),
        "120 months",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_is_refused_whole_with_its_cause(site, name):
    layout, data, cause = REFUSED[name]
    use_layout(site, **layout)
    assert cause in site.load("a", data, expect=3).stderr
    assert counts(site.files()[0]) == ("refused", 0, 0, 0, 0)
    assert site.query() == []
    assert [cause in p.read_text() for p in site.rejects.rglob("*") if p.is_file()] == [True]


def test_a_trailer_is_found_after_many_chunks(site):
    use_layout(site, ignore="^BEGIN", **TRAILER)
    site.load("a", b"BEGIN|1\n" + NOISE + b"END|20000\r\n\n")
    assert counts(site.files()[0]) == ("loaded", 20000, 20000, 0, 0)


def test_long_lines_are_rejected_without_harm_to_their_neighbours(site):
    longest = record(1, "x").ljust(65536, "x")
    lines = [
        longest,
        longest + "x",
        record(2),
        record(3, "y" * 3000000),
        record(4, "a\rb"),
        record(5),
    ]
    site.load("a", lines, expect=3)
    assert stored(site) == [longest, record(2), record(5)]
    assert [line for line, _ in rejected_lines(site)] == [2, 4, 5]
    site.run("retry", expect=3)
    assert counts(site.files()[-1]) == ("loaded", 3, 0, 0, 3)


@pytest.mark.parametrize(
    ("limits", "data", "cause"),
    [
        ({"content": "64KiB"}, NOISE, "ingest.limits.content"),
        ({"content": "1MiB"}, PACKED, "ingest.limits.content"),
        ({"rejects": 100}, b"x\n" * 101, "ingest.limits.rejects"),
    ],
    ids=["plain", "packed", "rejects"],
)
def test_a_file_past_a_limit_does_not_block_the_next(site, limits, data, cause):
    site.configure(ingest={"limits": limits})
    paths = site.write("a", data), site.write("b", [record()])
    assert cause in site.run("load", *paths, expect=3).stderr
    assert site.query() == [record()]


def test_a_large_file_is_counted_exactly_in_little_memory(site):
    site.configure(storage={"memory": "128MiB"})
    chance = random.Random(5)
    lines = [
        record(i, number=f"139{i % 977:08}", when=f"20170{4 + i % 2}18092802")
        if i % 1013
        else "bad"
        for i in (chance.randrange(500000) for _ in range(400000))
    ]
    site.load("a", lines, expect=3)
    distinct = set(lines) - {"bad"}
    bad = [number for number, line in enumerate(lines, 1) if line == "bad"]
    (entry,) = site.files()
    assert counts(entry) == (
        "loaded",
        400000,
        len(distinct),
        400000 - len(distinct) - len(bad),
        len(bad),
    )
    assert entry["months"]["201704"] == sum("|201704" in line for line in distinct)
    assert [line for line, _ in rejected_lines(site)] == bad
    site.run("verify")


def test_a_dry_run_shows_the_reading_and_stores_nothing(site):
    path = site.write("a", [record(number=f"+86{N}"), record(when="x")])
    shown = site.run("load", "--dry-run", path, expect=3).stdout
    for part in ("layout simple", f"{N}  2017-04-18 09:28:02", "invalid time", "1 to store"):
        assert part in shown
    assert not (site.folder / "var").exists()


@pytest.mark.parametrize(
    ("example", "sample", "count", "seconds"),
    [
        ("boss", "rated_551_20170501_0001.cdr", 4, 513),
        ("asterisk", "Master.csv", 3, 199),
        ("freeswitch", "Master.csv", 3, 199),
        ("cucm", "cdr_Cluster1_01_201705020016_41", 3, 199),
    ],
)
def test_the_examples_read_their_samples(site, example, sample, count, seconds):
    folder = ROOT / "examples" / example
    addresses = "".join(f"{key}: {json.dumps(site.settings[key])}\n" for key in ("server", "admin"))
    site.config.write_text(addresses + (folder / "cdrstore.yaml").read_text())
    site.run("load", folder / sample)
    assert len(site.query()) == count
    assert len(site.query(N, "--from", T, "--to", T)) == 1
    site.start()
    with Connection(site.port) as client:
        cells = "|".join(client.query(N, code="SUMM").lines).split("|")
    assert sum(int(cell[8:]) for cell in cells if cell.startswith("seconds=")) == seconds


def test_every_fault_of_a_layout_is_listed(site):
    faults = {
        "subscriber": "caller",
        "time": [1, 2, 3],
        "encoding": "klingon",
        "quote": "ab",
        "trailer": "(",
        "time_format": "dd/MM/yyyy",
        "time_zone": "Mars",
        "same_name": "keep",
        "type": 0,
    }
    use_layout(site, sequence={"pattern": r"\d+"}, **faults)
    problems = site.run("check-config", expect=2).stderr
    for key in [*faults, "sequence.pattern"]:
        assert f"layouts[0].{key}: " in problems
