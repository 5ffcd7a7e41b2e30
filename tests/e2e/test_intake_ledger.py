"""Repeats, withdrawals, replacements, retries, gaps and the books that must balance."""

import getpass
import gzip
import json
import threading

import pytest

from intake_site import N, content, counts, record, records, states, stored, use_layout
from wire import Connection


@pytest.fixture(autouse=True)
def simple_layout(site):
    use_layout(site)


def balance(site):
    (month,) = json.loads(site.run("verify", "--json").stdout)
    return [month[key] for key in ("stored", "overlap", "withdrawn", "visible")]


def test_a_line_in_two_files_is_there_once_until_both_are_withdrawn(site):
    use_layout(site, measures={"ids": 3})
    site.load("a", [record(1), record(2)])
    site.load("b", [record(2), record(4)])
    assert stored(site) == [record(1), record(2), record(4)]
    assert balance(site) == [4, 1, 0, 3]
    assert "1 (a)  2 (b)" in site.run("verify", "--month", "201704").stdout
    site.start()
    with Connection(site.port) as client:
        assert client.query(N, code="SUMM").lines == ["|3|ids=7"]
    site.run("withdraw", 1, "--reason", "test calls")
    assert stored(site) == [record(2), record(4)]
    assert balance(site) == [4, 0, 2, 2]
    site.run("withdraw", 2)
    assert stored(site) == []
    first = site.files()[0]
    assert first["removed_because"] == "test calls" and getpass.getuser() in first["removed_by"]


def test_a_withdrawal_is_all_or_nothing(site):
    site.load("a", [record()])
    site.load("b", [record()])
    assert "repeat" in site.run("withdraw", 1, 2, expect=1).stderr
    assert "no file 9" in site.run("withdraw", 1, 9, expect=1).stderr
    site.run("withdraw", "a", expect=2)
    assert states(site) == ["loaded", "repeat"]


def test_content_is_known_again_under_any_name_or_compression(site):
    data = content(records(3))
    site.run("load", site.write("a", data), site.write("b.gz", gzip.compress(data)))
    site.run("withdraw", 1)
    assert "--again" in site.load("c", data, expect=3).stderr
    assert stored(site) == []
    site.run("load", "--again", "c")
    site.load("d", data)
    assert states(site) == ["withdrawn", "repeat", "refused", "loaded", "repeat"]
    assert stored(site) == records(3)


def test_a_file_that_stored_nothing_may_come_again(site):
    for name in ("a", "b"):
        site.load(name, [])
        site.load(name, ["bad"], expect=3)
    assert states(site) == ["loaded"] * 4


def test_an_upload_that_broke_off_gives_way_to_the_whole_one(site):
    whole = content(records(3, text="complete"))
    site.load("a", whole[:-4])
    site.load("a", whole)
    assert states(site) == ["replaced", "loaded"]
    assert stored(site) == records(3, text="complete")


def test_an_upload_that_breaks_off_after_the_whole_one_is_refused(site):
    whole = content(records(3, text="complete"))
    site.run("load", site.write("first/a", whole), site.write("second/a", whole[:-4]), expect=3)
    assert stored(site) == records(3, text="complete")


def test_a_last_line_that_lacks_fields_is_never_stored(site):
    site.load("a", content(records(3))[:-3], expect=3)
    site.run("retry", expect=3)
    assert stored(site) == records(2)


def test_a_reused_name_adds_and_is_flagged(site):
    site.load("a", [record(1), record(2)])
    site.load("a", [record(1), record(3)])
    assert [entry["reused_name"] for entry in site.files()] == [False, True]
    assert stored(site) == records(3)


def test_a_reused_name_replaces_if_the_layout_says_so(site):
    use_layout(site, same_name="replace")
    site.load("a", records(2, text="old"))
    site.load("a", ["garbage"], expect=3)
    assert stored(site) == records(2, text="old")
    site.load("a", records(2, text="new"))
    site.load("a", records(2, text="old"), expect=3)
    assert states(site) == ["replaced", "replaced", "loaded", "refused"]
    assert stored(site) == records(2, text="new")


def test_a_retry_does_not_bring_back_an_outdated_version(site):
    use_layout(site, same_name="replace", files="none")
    site.load("old/a", [record(text="old")], expect=3)
    use_layout(site, same_name="replace")
    site.load("new/a", [record(text="new")])
    site.run("retry", expect=3)
    assert stored(site) == [record(text="new")]


def test_a_replaced_file_is_refused_when_it_comes_again(site):
    site.load("a", records(2, text="old"))
    site.load("b", records(2, 3, text="old"))
    site.write("rerated/c", records(3, text="new"))
    site.write("rerated/d", records(1, 4, text="new"))
    site.run("replace", 1, 2, "--with", "rerated", "--reason", "tariff")
    site.run("load", "a", expect=3)
    assert stored(site) == records(4, text="new")
    first = site.files()[0]
    assert (first["replaced_by"], first["removed_because"]) == ([3, 4], "tariff")


def test_a_withdrawn_file_is_known_again_with_other_line_ends(site):
    site.load("a", records(3))
    site.run("withdraw", 1)
    site.load("a", b"\xef\xbb\xbf" + content(records(3)).replace(b"\n", b"\r\n"), expect=3)
    assert stored(site) == []
    site.load("a", records(3, 2))
    assert stored(site) == records(3, 2)


def test_a_failed_replacement_changes_nothing(site):
    site.load("a", records(2))
    before = site.files()
    site.write("good", [record(9), "bad"])
    site.write("cut.gz", gzip.compress(content(records(9)))[:-9])
    site.write("garbage", ["bad"])
    for paths in (["good", "cut.gz"], ["garbage"], ["good", "missing"]):
        site.run("replace", 1, "--with", *paths, expect=1)
    site.run("replace", 1, 77, "--with", "good", expect=1)
    assert site.files() == before and stored(site) == records(2)
    assert list(site.rejects.rglob("*.*")) == []


def test_a_file_can_replace_itself_under_a_corrected_layout(site):
    site.load("a", [record(10086)])
    use_layout(site, subscriber=3)
    site.run("replace", 1, "--with", "a")
    assert site.query() == [] and site.query("10086") == [record(10086)]


def test_no_query_sees_both_versions_or_neither(site):
    versions = [sorted(records(300, text=f"v{i}")) for i in range(8)]
    site.load("v0", versions[0])
    site.start()
    seen, done = set(), threading.Event()

    def watch():
        with Connection(site.port) as client:
            while not done.wait(0.001):
                seen.add(tuple(sorted(client.query(N).lines)))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        for i in range(1, 8):
            site.run("replace", site.files()[-1]["id"], "--with", site.write(f"v{i}", versions[i]))
    finally:
        done.set()
        watcher.join()
    assert seen and seen <= set(map(tuple, versions))


def test_corrected_lines_are_retried_and_go_with_their_file(site):
    site.load("a", [record(1), record(2, when="x"), record(3, number="")], expect=3)
    (kept,) = site.rejects.rglob("*.rejects")
    kept.write_text(kept.read_text().replace("|x|2", "|20170418092802|2"))
    site.run("retry", 1, expect=3)
    retry = site.files()[-1]
    assert counts(retry) == ("loaded", 2, 1, 0, 1) and retry["retry_of"] == 1
    assert stored(site) == records(2)
    (left,) = json.loads(site.run("rejects", "--lines", "--json").stdout)
    assert (left["id"], left["line"], left["reason"]) == (retry["id"], 3, "empty subscriber")
    assert "already retried" in site.run("retry", 1, expect=1).stderr
    site.run("withdraw", 1)
    assert stored(site) == [] and site.run("rejects", "--json").stdout == "[]\n"


def test_rejects_are_listed_by_file_reason_and_number_and_audited(site):
    site.load("a", [record(when="x"), record(number="10086", when="y"), "short"], expect=3)
    site.load("b", [record(), "short"], expect=3)

    def listed(*options):
        found = json.loads(site.run("rejects", "--json", *options).stdout)
        return [(item["name"], item.get("line") or item["lines"]) for item in found]

    assert listed() == [("a", 2), ("a", 1), ("b", 1)]
    assert listed("--name", "b") == [("b", 1)]
    assert listed("--reason", "few", "--lines") == [("a", 3), ("b", 2)]
    assert listed("--number", f"+86{N}") == [("a", 1)]
    assert "rejects" in site.run("audit").stdout
    site.run("retry", 1, "--dismiss", "--reason", "test calls")
    assert listed() == [("b", 1)] and "test calls" in site.files()[-1]["note"]


def test_gaps_are_reported_and_block_nothing(site):
    use_layout(site, sequence={"pattern": r"^(?P<stream>\w+)_(?P<number>\d{4})"})
    names = ["a_0002", "a_0001", "a_0004", "b_9997", "b_9999", "b_0001", "c_9998", "c_0002"]
    site.run("load", *(site.write(name, [record(name)]) for name in names))
    assert len(site.query()) == len(names)

    def gaps():
        found = json.loads(site.run("files", "--gaps", "--json").stdout)
        return [(gap["stream"], gap["first"], gap["last"], gap["missing"]) for gap in found]

    assert gaps() == [("a", 3, 3, 1), ("b", 9998, 9998, 1), ("c", 9999, 1, 2)]
    assert "a_0004" in site.run("verify").stdout
    site.load("a_0003", [record("late")])
    assert [gap[0] for gap in gaps()] == ["b", "c"]


def test_the_ledger_filters_and_keeps_odd_names_as_text(site):
    for i, name in enumerate(["in/a.txt", "in/sub/b.txt", 'in/话单 "\x1b[2J".dat', "in/skip.tmp"]):
        site.write(name, [record(i)])
    site.run("load", "in")
    site.run("withdraw", 2)

    def ids(*options):
        return [entry["id"] for entry in site.files(*options)]

    assert ids() == ids("--from", "2017-01-01") == [1, 2, 3]
    assert ids("--name", "*.txt") == [1, 2] and ids("--name", "b.txt") == [2]
    assert ids("--state", "loaded") == [1, 3] and ids("--limit", 2) == [2, 3]
    assert ids("--to", "2017-01") == [] and ids(3) == [3]
    assert "话单" in (table := site.run("files").stdout) and "\x1b" not in table
    site.run("files", "--state", "gone", expect=2)


def test_verify_fails_on_a_flipped_byte(site):
    site.load("a", records(5000))
    site.run("verify")
    table = max(site.data.rglob("*.sst"), key=lambda path: path.stat().st_size)
    data = bytearray(table.read_bytes())
    data[len(data) // 3] ^= 1
    table.write_bytes(data)
    site.run("verify", expect=1)
