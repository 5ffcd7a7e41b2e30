"""QURY and PING, byte by byte."""

import random
import re
import socket

import pytest

from harness import NUMBER, ROOT, Site, boss_line, wait_until
from wire import Connection, frame, query_frame

MONTHS = ["201703", "201704", "201706"]
BUSY = "13900000999"
LONG = "13900000777"


def sample_records():
    chance = random.Random(3)
    lines = [boss_line(when="20170418092802", note=f"same second {i}") for i in range(40)]
    for i in range(300):
        when = f"{chance.choice(MONTHS)}{chance.randint(1, 30):02}{chance.randint(0, 23):02}0000"
        lines.append(boss_line(when=when, kind=chance.choice(["P", "V", "短信"]), note=f"合肥{i}"))
    return lines


def long_records():
    """Lines around the size of a ROWS body, and of the largest record."""
    sizes = [100, 4082, 4083, 4084, 4085, 100, 8167, 8168, 65536, 100]
    bare = len(boss_line(note=""))
    return [
        boss_line(LONG, f"201704010000{i:02}", note="x" * (size - bare))
        for i, size in enumerate(sizes)
    ]


def busy_records():
    return [boss_line(BUSY, kind="V" if i == 7 else "P", note=f"{i:0100}") for i in range(20000)]


def time_of(line):
    return "".join(line.split("|")[6:8])


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("protocol")) as site:
        site.load("a.cdr", sample_records() + long_records() + busy_records())
        site.start()
        yield site


@pytest.fixture
def link(served):
    with Connection(served.port) as connection:
        yield connection


def test_ranges_types_and_orders_match_a_model(link):
    chance = random.Random(4)
    records = sample_records()
    times = ["", "20170101000000", "20170501000000", *map(time_of, chance.sample(records, 12))]
    for _ in range(80):
        start, end = chance.choice(times), chance.choice(times)
        if end and start > end:
            start, end = end, start
        fields = dict(start=start, end=end, kind=chance.choice(["", "P", "短信", "none"]))
        reply = link.query(NUMBER, **fields)
        wanted = [
            line
            for line in records
            if start <= time_of(line) <= (end or "9") and fields["kind"] in ("", line.split("|")[0])
        ]
        assert (reply.error, reply.cursor) == ("", "")
        assert sorted(reply.lines) == sorted(wanted)
        assert list(map(time_of, reply.lines)) == sorted(map(time_of, wanted))
        limit = chance.choice([7, 50])
        assert link.pages(NUMBER, limit, **fields) == reply.lines
        assert link.pages(NUMBER, limit, order="D", **fields) == reply.lines[::-1]


def test_the_cursor_is_blank_exactly_when_nothing_is_left(link):
    total = len(sample_records())
    assert link.query(NUMBER, limit=total).cursor == ""
    assert re.fullmatch("[!-~]{64}", link.query(NUMBER, limit=total - 1).cursor)
    assert link.query(BUSY, kind="V", limit=1).cursor == ""


def test_a_cursor_fits_only_its_query(link):
    cursor = link.query(NUMBER, limit=1).cursor
    assert len(link.query("+86" + NUMBER, limit=5, cursor=cursor).lines) == 5
    for other in [dict(order="D"), dict(kind="P"), dict(start="20170101000000")]:
        assert "another query" in link.query(NUMBER, cursor=cursor, **other).message
    assert link.query(BUSY, cursor=cursor).error == "E400"
    for forged in [cursor[:-1], cursor[::-1], "=" * 64, "首页"]:
        assert link.query(NUMBER, cursor=forged).error == "E400"


def test_a_cursor_outlives_the_server(site):
    site.load("a.cdr", sample_records())
    site.start()
    with Connection(site.port) as link:
        everything, page = link.query(NUMBER), link.query(NUMBER, limit=100)
    site.stop()
    site.run("pack")
    site.start()
    with Connection(site.port) as link:
        assert link.query(NUMBER, cursor=page.cursor).lines == everything.lines[100:]


def test_only_a_line_longer_than_a_frame_runs_on(link):
    assert link.query(LONG).lines == long_records()
    link.socket.sendall(query_frame(LONG))
    while (head := link.read(256))[2:6] == b"ROWS":
        whole = head + link.read(3840)
        body = whole[6 : 6 + int(whole[-6:-1])]
        assert body.endswith(b"\n") or (len(body) == 4084 and b"\n" not in body)
        assert not whole[6 + len(body) : -6].strip(b" ")


def test_a_long_reply_is_whole(link):
    assert sorted(link.query(BUSY).lines) == sorted(busy_records())
    assert link.query(BUSY, kind="V").lines == [busy_records()[7]]


def test_pipelined_requests_are_answered_in_order_even_after_a_half_close(link):
    requests = [query_frame(NUMBER, limit=i) + frame("PING") + frame("WHAT") for i in range(1, 60)]
    link.socket.sendall(query_frame(BUSY) + b"".join(requests))
    link.socket.shutdown(socket.SHUT_WR)
    assert len(link.reply().lines) == 20000
    for i in range(1, 60):
        assert len(link.reply().lines) == i
        assert [link.reply().error, link.reply().error] == ["", "E400"]
    assert link.reader.read() == b""


@pytest.mark.parametrize(
    ("request_bytes", "code", "cause"),
    [
        (frame("QURY", b"1" * 183), "E400", "184"),
        (frame("PING", b"x"), "E400", "length"),
        (frame("AUTH"), "E400", "96"),
        (frame("DONE"), "E400", "body code"),
        (b"DC\xff\xfe\x00\n" + frame("PING")[6:], "E400", r"\xff\xfe\x00\x0a"),
        (frame("PING")[:-1] + b"1", "E400", "flag"),
        (query_frame(""), "E400", "subscriber"),
        (query_frame("139\0"), "E400", "subscriber"),
        (query_frame(NUMBER, start="20170231000000"), "E400", "from"),
        (query_frame(NUMBER, end="201704"), "E400", "to is"),
        (query_frame(NUMBER, start="20170402000000", end="20170401000000"), "E400", "after"),
        (query_frame(NUMBER, order="X"), "E400", "order"),
        (query_frame(NUMBER, limit=-1), "E400", "limit"),
        (query_frame(NUMBER, column="ZZ"), "E404", "ZZ"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_request_names_its_cause_and_keeps_the_connection(link, request_bytes, code, cause):
    reply = link.ask(request_bytes)
    assert reply.error == code and cause in reply.message
    assert not link.ping().error


@pytest.mark.parametrize("tail", [b"002450", b"0000x0", b"000002", b"+00000", b" " * 6])
def test_what_is_not_a_frame_closes_the_connection(link, tail):
    assert link.ask(frame("PING")[:-6] + tail + b"more" * 5000).error == "E413"
    assert link.reader.read() == b""


def test_ping_repeats_any_column_code(link):
    link.socket.sendall(frame("PING", column="ZZ"))
    assert link.read(256) == frame("DONE", b"0" * 12 + b" " * 64, column="ZZ")


def test_the_example_in_the_manual_is_byte_exact(site):
    manual = (ROOT / "docs/protocol.md").read_text()
    example = manual[manual.index("## Example") :].split("```")
    record, request, reply = (block.split("\n", 1)[1] for block in example[1:6:2])

    def expand(text):
        text = re.sub(r"\{(\d+)\}", lambda count: " " * int(count[1]), text.replace("\n", ""))
        return text.replace("\\n", "\n").encode()

    site.load("a.cdr", record.splitlines())
    site.start()
    with Connection(site.port) as link:
        link.socket.sendall(expand(request))
        assert link.read(4096 + 256) == expand(reply)


@pytest.mark.parametrize("code", ["QURY", "SUMM"])
def test_a_range_that_reaches_into_an_expired_month_names_the_earliest_kept(site, code):
    lines = [boss_line(when=f"2017{month:02}01000000") for month in (3, 4, 5)]
    site.load("a.cdr", lines)
    site.start()
    with Connection(site.port) as link:
        cursor = link.query(NUMBER, start="20170301000000", limit=1).cursor
    site.stop()
    site.configure(storage={"retention_months": 1})
    site.start()
    kept = lines[1:] if code == "QURY" else ["P|2"]
    with Connection(site.port) as link:
        wait_until(lambda: link.query(NUMBER, code=code).lines == kept)
        for period in (
            {"start": "20170331235959"},
            {"end": "20170331235959"},
            {"start": "20170101000000", "end": "20170131235959"},
            {"start": "20170301000000", "cursor": cursor},
        ):
            reply = link.query(NUMBER, code=code, **period)
            assert (reply.error, reply.lines) == ("E410", []) and "201704" in reply.message
        assert link.query(NUMBER, code=code, start="20170401000000").lines == kept
