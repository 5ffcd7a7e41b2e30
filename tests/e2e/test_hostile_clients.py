"""Clients that misbehave hurt nobody else. `tools/test crowd` runs this with 10,000 of them."""

import contextlib
import json
import os
import random
import resource
import shutil
import signal
import socket
import time
from pathlib import Path

import pytest

from harness import NUMBER, SANITIZED, Site, boss_line, wait_until
from wire import Connection, frame, query_frame

CROWD = int(os.environ.get("CDRSTORE_CROWD", "1000"))
BUSY = "13900000999"
BUSY_RECORDS = 40000


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    site = Site(tmp_path_factory.mktemp("hostile"))
    site.load("a.cdr", [boss_line(), *(busy_line(i) for i in range(BUSY_RECORDS))])
    site.run("pack")
    return site


@pytest.fixture
def site(site, loaded):
    shutil.copytree(loaded.data, site.data)
    return site


@pytest.fixture
def connect(site):
    """Opens connections that are closed at the end of the test."""
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(Connection(site.port))


def busy_line(i):
    return boss_line(BUSY, f"201704{1 + i % 30:02}12{i // 60 % 60:02}{i % 60:02}", note=f"{i:0200}")


def stall(link):
    """Asks for 10 MB, and reads none of it."""
    link.socket.sendall(query_frame(BUSY))
    link.socket.recv(1, socket.MSG_PEEK)
    return link


def assert_served(link):
    assert link.query(NUMBER).lines == [boss_line()]


def peak_mib(site):
    status = Path(f"/proc/{site.server.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def outcomes(site):
    return [json.loads(line)["outcome"] for line in site.run("audit", BUSY).stdout.splitlines()]


def test_a_crowd_of_every_kind_leaves_a_good_client_served_in_bounded_memory(site, connect):
    site.start()
    good = connect()
    assert_served(good)
    before = peak_mib(site)
    chance = random.Random(9)
    for i in range(CROWD):
        link = connect().socket
        if i % 5 == 1:
            link.sendall(query_frame(NUMBER)[: chance.randrange(1, 256)])
        elif i % 5 == 2:
            link.sendall(chance.randbytes(chance.randrange(1, 3000)))
        elif i % 5 > 2:
            link.sendall(query_frame(BUSY) * 3)
        if i % 5 == 4:
            link.shutdown(socket.SHUT_WR)
        if i % 50 == 0:
            assert_served(good)
    assert sorted(good.query(BUSY).lines) == sorted(map(busy_line, range(BUSY_RECORDS)))
    assert_served(connect())
    # Keeping the unread replies would take 12 MiB a connection. Sanitizers keep freed memory.
    assert SANITIZED or peak_mib(site) - before < 160 + CROWD * 0.008


def test_a_paused_reply_keeps_its_moment_even_when_it_cannot_keep_its_scan(site, connect):
    site.start()
    paused = [stall(connect()) for _ in range(80)]
    site.load("late.cdr", [boss_line(BUSY, "20170430235959")])
    site.run("withdraw", site.files("--name", "a.cdr")[0]["id"])
    site.run("pack")
    for link in (paused[-1], paused[0]):
        assert sorted(link.reply().lines) == sorted(map(busy_line, range(BUSY_RECORDS)))
    assert len(connect().query(BUSY).lines) == 1


def test_a_client_that_stops_reading_is_cut_and_never_sees_done(site, connect):
    site.configure(server={"send_timeout": "200ms"})
    site.start()
    link = stall(connect())
    wait_until(lambda: outcomes(site) == ["abandoned"])
    with pytest.raises(ConnectionError):
        link.reply()


def test_a_reply_that_is_read_too_slowly_fails(site, connect):
    site.configure(server={"reply_timeout": "200ms"})
    site.start()
    link = stall(connect())
    time.sleep(0.3)
    reply = link.reply()
    assert reply.error == "E429" and 0 < len(reply.lines) < BUSY_RECORDS
    assert_served(link)


def test_trickling_does_not_extend_the_deadline_of_a_frame(site, connect):
    site.configure(server={"frame_timeout": "300ms"})
    site.start()
    idle, link = connect(), connect()
    with contextlib.suppress(ConnectionError):
        for byte in frame("PING")[:255]:
            link.socket.sendall(bytes([byte]))
            time.sleep(0.02)
    reply = link.reply()
    assert reply.error == "E413" and " 255 of" not in reply.message
    assert_served(idle)


def test_a_half_closed_frame_is_refused_and_an_idle_connection_closed(site, connect):
    site.configure(server={"idle_timeout": "1s"})
    site.start()
    link = connect()
    link.socket.sendall(frame("PING")[:100])
    link.socket.shutdown(socket.SHUT_WR)
    assert link.reply().error == "E413"
    assert connect().reader.read() == b""


def try_connecting(connect):
    link = connect()
    with contextlib.suppress(ConnectionError):
        return link if not link.query(NUMBER).error else None


def test_past_the_cap_newcomers_are_refused_until_silent_connections_make_room(site, connect):
    site.configure(server={"max_connections": 3, "frame_timeout": "500ms"})
    site.start()
    served = [wait_until(lambda: try_connecting(connect)) for _ in range(3)]
    for _ in range(60):
        assert connect().reply().error == "E429"
    served.pop().__exit__()
    wait_until(lambda: not (silent := connect()).ping().error and silent)
    served.append(wait_until(lambda: try_connecting(connect)))
    for link in served:
        assert_served(link)


def test_connections_leave_descriptors_for_the_store(site, connect):
    site.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)))
    good = connect()
    assert_served(good)
    crowd = [connect() for _ in range(400)]
    assert crowd[-1].reply().error == "E429"
    site.load("more.cdr", [boss_line("13900000001")])
    assert len(good.query("13900000001").lines) == 1


def test_accepting_resumes_after_the_descriptors_ran_out(site, connect):
    site.start()
    good = connect()
    assert_served(good)
    limits = resource.prlimit(site.server.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(site.server.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
    waiting = connect()
    wait_until(lambda: "cannot accept connections" in site.log.read_text())
    assert_served(good)
    resource.prlimit(site.server.pid, resource.RLIMIT_NOFILE, limits)
    assert_served(waiting)


def test_stopping_finishes_what_was_asked(site, connect):
    site.configure(server={"drain_timeout": "60s"})
    site.start()
    idle, link = connect(), stall(connect())
    link.socket.sendall(query_frame(NUMBER) * 20)
    site.server.send_signal(signal.SIGTERM)
    assert idle.reader.read() == b""
    with pytest.raises(ConnectionError):
        connect()
    assert len(link.reply().lines) == BUSY_RECORDS
    assert [link.reply().lines for _ in range(20)] == [[boss_line()]] * 20
    assert site.server.wait(60) == 0


def test_stopping_does_not_wait_for_a_stalled_client_for_ever(site, connect):
    site.configure(server={"drain_timeout": "200ms", "send_timeout": "1h"})
    site.start()
    stall(connect())
    site.stop()
    assert outcomes(site) == ["abandoned"]
