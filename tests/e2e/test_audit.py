"""The audit trail, and `cdrstore audit`."""

import datetime
import getpass
import json
import resource
import signal
import socket
import stat

import pytest

from harness import NUMBER, boss_line, wait_until
from wire import Connection, query_frame


@pytest.fixture
def trail(site):
    site.load("a.cdr", [boss_line(note="first"), boss_line(note="second")])
    return site.folder / "var/audit"


def search(site, *options):
    return [json.loads(line) for line in site.run("audit", *options).stdout.splitlines()]


def test_every_way_of_reading_is_recorded_with_its_refusals(site, trail):
    site.query("+86" + NUMBER)
    site.start()
    with Connection(site.port) as link:
        who = {"operator": '柜台"\n7', "channel": "counter"}
        link.query("86" + NUMBER, start="20170401000000", end="20170430235959", limit=1, **who)
        link.query(NUMBER, code="SUMM")
        link.query(NUMBER, column="ZZ")
        link.query(NUMBER, order="?")
        link.ask(query_frame("10086", operator="????").replace(b"????", "柜台".encode("gbk")))
        link.authenticate("nobody", "guess")
    entries = search(site, "0086" + NUMBER)
    assert [(e["via"], e["action"], e["outcome"], e["records"]) for e in entries] == [
        ("command", "query", "ok", 2),
        ("protocol", "query", "ok", 1),
        ("protocol", "totals", "ok", 2),
        ("protocol", "query", "E404", 0),
        ("protocol", "query", "E400", 0),
    ]
    assert entries[0]["user"] == getpass.getuser()
    asked = {"operator": '柜台"\\x0a7', "address": "127.0.0.1", "from": "20170401000000"}
    assert asked.items() <= entries[1].items()
    age = datetime.datetime.now(datetime.UTC) - datetime.datetime.fromisoformat(entries[1]["time"])
    assert entries[1]["time"].endswith("+08:00") and abs(age.total_seconds()) < 600

    assert search(site, "--channel", "counter") == [entries[1]]
    assert [e["outcome"] for e in search(site, "--refused")] == ["E404", "E400", "E401"]
    assert search(site, "10086")[0]["operator"].startswith("\\xb9")
    assert entries[1] in search(site, "--from", entries[1]["time"], "--to", entries[1]["time"])
    assert search(site, "--month", "201704") == search(site, NUMBER[:-1]) == []
    assert "guess" not in site.run("audit").stdout
    site.stop()
    assert NUMBER not in site.log.read_text()
    for path in [trail, *trail.iterdir()]:
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_the_request_is_on_file_before_the_first_row(site):
    site.load("a.cdr", [boss_line(note=f"{i:0500}") for i in range(20000)])
    site.start()
    with Connection(site.port) as link:
        link.socket.sendall(query_frame(NUMBER))
        link.socket.recv(1, socket.MSG_PEEK)
        site.kill()
    assert [entry["outcome"] for entry in search(site, NUMBER)] == ["started"]


def test_a_flood_of_refusals_is_counted_in_little_space(site, trail):
    site.start()
    with Connection(site.port) as link:
        for _ in range(200):
            link.socket.sendall(query_frame(NUMBER, column="ZZ") * 200)
            assert all(link.reply().error == "E404" for _ in range(200))
        link.query(NUMBER)
    site.stop()
    refused = search(site, "--refused", "--address", "127.0.0.1")
    assert sum(entry.get("refusals", 1) for entry in refused) == 40000 > len(refused) + 10000
    assert search(site, NUMBER)[-1]["records"] == 2


def test_no_trail_no_records(site, trail):
    trail.write_text("in the way")
    result = site.run("query", NUMBER, expect=1)
    assert result.stdout == "" and "audit trail" in result.stderr
    site.start()
    with Connection(site.port) as link:
        for code in ("QURY", "SUMM"):
            reply = link.query(NUMBER, code=code)
            assert (reply.error, reply.lines) == ("E503", [])
        trail.unlink()
        assert len(link.query(NUMBER).lines) == 2


def test_a_write_that_fails_halfway_leaves_only_whole_lines(site, trail):
    site.start(preexec_fn=lambda: signal.signal(signal.SIGXFSZ, signal.SIG_IGN))
    with Connection(site.port) as link:
        link.query(NUMBER)
        size = max(trail.iterdir()).stat().st_size
        limits = resource.prlimit(site.server.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(site.server.pid, resource.RLIMIT_FSIZE, (size + 50, limits[1]))
        reply = link.query(NUMBER)
        assert (reply.error, reply.lines) == ("E503", [])
        resource.prlimit(site.server.pid, resource.RLIMIT_FSIZE, limits)
        link.query(NUMBER)
    lines = [line for path in trail.iterdir() for line in path.read_text().splitlines()]
    assert [json.loads(line)["outcome"] for line in lines] == ["ok", "ok"]


def test_files_rotate_and_expire(site, trail):
    site.configure(audit={"file_size": "4KiB"})
    today = datetime.date.today()
    old, kept = (f"audit-{today - datetime.timedelta(days)}.0001.jsonl" for days in (187, 178))
    for name in (old, kept, "notes.txt"):
        site.write(f"var/audit/{name}", [])
    site.start()
    with Connection(site.port) as link:
        for i in range(100):
            link.query(NUMBER, operator=str(i))
    wait_until(lambda: not (trail / old).exists())
    assert (trail / kept).exists() and (trail / "notes.txt").exists()
    assert max(path.stat().st_size for path in trail.iterdir()) < 4096 + 400
    assert [entry["operator"] for entry in search(site)] == [str(i) for i in range(100)]


def test_a_line_torn_by_a_power_cut_costs_only_itself(site, trail):
    site.query()
    with max(trail.iterdir()).open("a") as file:
        file.write('{"time":"20')
    site.query()
    assert len(search(site, NUMBER)) == 2


def test_a_file_that_was_moved_away_is_replaced(site, trail):
    site.start()
    trail.rename(site.folder / "moved")
    with Connection(site.port) as link:
        wait_until(lambda: not link.query(NUMBER).error and search(site))


def test_the_trail_can_be_switched_off(site, trail):
    site.configure(audit={"enabled": False})
    assert len(site.query()) == 2 and not trail.exists()
