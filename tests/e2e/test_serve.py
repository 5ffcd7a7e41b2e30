"""The server's life: health, metrics, reload, stop, and a full disk."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from admin import api, fetch, metrics
from harness import NUMBER, ROOT, boss_line, wait_until
from wire import Connection

CSV_LAYOUT = {"name": "pbx", "files": "*.csv", "delimiter": ",", "subscriber": 1, "time": [2]}


def reload(site):
    """Returns whether the server took the configuration."""
    before = site.log.read_text().count(" reload")
    site.server.send_signal(signal.SIGHUP)
    wait_until(lambda: site.log.read_text().count(" reload") > before)
    return metrics(site)["last_reload_successful"] == 1


def test_metrics_and_status_tell_the_same_story(site):
    site.configure(postgres={"url": f"host={site.folder}"})
    site.start()
    assert fetch(site, "/healthz") == (200, "ok\n")
    assert fetch(site, "/readyz") == (200, "ready\n")
    site.write("var/drop/a", [boss_line(), boss_line(), boss_line(note=2), "not a record"])
    wait_until(lambda: metrics(site)['ingest_files_total{state="loaded"}'] == 1)
    with Connection(site.port) as connection:
        assert len(connection.query(NUMBER).lines) == 2
        assert connection.query(NUMBER, column="ZZ").error == "E404"
        connection.ping()
    expected = {
        'ingest_records_total{outcome="stored"}': 2,
        'ingest_records_total{outcome="duplicate"}': 1,
        'ingest_records_total{outcome="rejected"}': 1,
        'month_records{month="201704"}': 2,
        'requests_total{outcome="E404"}': 1,
        'query_duration_seconds_bucket{le="+Inf"}': 1,
        "open_rejected_lines": 1,
        "backlog_files": 0,
        "postgres_up": 0,
    }
    wait_until(lambda: expected.items() <= metrics(site).items())

    text = fetch(site, "/metrics")[1]
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
    assert NUMBER not in text + site.log.read_text()
    alerts = ROOT / "packaging/alerts.yml"
    subprocess.run(["promtool", "check", "rules", alerts], check=True)
    exposed = set(re.findall(r"# TYPE cdrstore_(\w+)", text))
    assert set(re.findall(r"cdrstore_(\w+)", alerts.read_text())) <= exposed
    assert exposed <= set(re.findall(r"`(\w+)`", (ROOT / "docs/operations.md").read_text()))

    assert "1 lines and 0 files open" in site.run("status").stdout
    served = json.loads(site.run("status", "--json").stdout)
    assert served["server"]["requests"]["E404"] == 1
    site.stop()
    site.write("var/drop/b", [boss_line(note=3)])
    alone = json.loads(site.run("status", "--json").stdout)
    assert alone["ledger"] == served["ledger"]
    assert (alone["server"], alone["intake"]["backlog_files"]) == (None, 1)


def test_reload_is_all_or_nothing(site):
    site.load("a", [boss_line()])
    site.start()
    view = {"TY": [{"layout": "boss", "fields": [1]}]}
    good = {**site.settings, "layouts": [CSV_LAYOUT], "column_codes": view}
    with Connection(site.port) as connection:
        for flaw in [
            {"unknown_key": 1},
            {"server": {**good["server"], "tls": {"certificate": "a", "key": "a"}}},
            {"storage": {"retention_months": 1}},
        ]:
            site.config.write_text(json.dumps(good | flaw))
            assert not reload(site)
            assert connection.query(NUMBER, column="TY").error == "E404"
        assert "needs a restart" in api(site, "status")["server"]["reload_error"]

        site.config.write_text(json.dumps(good))
        assert reload(site)
        assert len(connection.query(NUMBER, column="TY").lines) == 1
        site.write("var/drop/b.csv", ["10086,2017-04-18 09:00:00"])
        wait_until(lambda: connection.query("10086").lines)

        clients = [{"name": "a", "secret_hash": "sha256:" + "0" * 64}]
        site.config.write_text(json.dumps(good | {"clients": clients, "log": {"level": "error"}}))
        site.server.send_signal(signal.SIGHUP)
        wait_until(lambda: connection.query(NUMBER).error == "E401")
    site.stop()
    assert "stopping" not in site.log.read_text()


def test_systemd_hears_of_readiness_only_once_the_ports_are_open(site):
    name = f"cdrstore-test-{site.port}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind("\0" + name)
        manager.settimeout(60)
        environment = os.environ | {"NOTIFY_SOCKET": "@" + name}
        site.server = subprocess.Popen(site.command("serve"), env=environment)
        assert manager.recv(100) == b"READY=1"
        assert fetch(site, "/readyz")[0] == 200
        with Connection(site.port) as connection:
            assert not connection.ping().error
        site.stop()
        assert manager.recv(100) == b"STOPPING=1"


def test_a_configured_admin_address_that_is_taken_is_an_error(site):
    with socket.create_server(("127.0.0.1", site.admin_port)):
        assert "admin.listen" in site.run("serve", expect=1).stderr


def test_the_default_admin_address_being_taken_is_only_a_warning(site):
    del site.settings["admin"]
    site.configure()
    with contextlib.ExitStack() as held:
        with contextlib.suppress(OSError):
            held.enter_context(socket.create_server(("127.0.0.1", 7421)))
        site.start()
    assert "running without console" in site.log.read_text()


def test_stalled_and_garbled_http_clients_hold_up_nobody(site):
    site.start()
    address = ("127.0.0.1", site.admin_port)
    with socket.create_connection(address) as stalled, socket.create_connection(address) as garbled:
        stalled.sendall(b"GET /met")
        garbled.sendall(b"\x00\xff nonsense\r\n\r\n")
        assert garbled.recv(100).startswith(b"HTTP/1.1 400")
        assert fetch(site, "/healthz")[0] == 200
        assert fetch(site, "/../cdrstore.yaml")[0] == 404
        site.stop()


def test_loading_pauses_before_the_disk_is_full_and_resumes(site):
    private = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private, "true"]).returncode != 0:
        pytest.skip("a small disk needs a mount namespace")
    site.configure(storage={"reserve": "8MiB"})
    (site.folder / "var").mkdir()
    site.start([*private, "sh", "-c", 'mount -t tmpfs -o size=64m small var && exec "$@"', "sh"])
    disk = Path(f"/proc/{site.server.pid}/cwd/var")
    with Connection(site.port) as connection:
        (disk / "drop/a").write_text(boss_line() + "\n")
        wait_until(lambda: connection.query(NUMBER).lines)
        space = os.statvfs(disk)
        (disk / "filler").write_bytes(bytes(space.f_bavail * space.f_frsize - (4 << 20)))
        (disk / "drop/b").write_text(boss_line(note=2) + "\n")
        wait_until(lambda: metrics(site)["ingest_paused"] == 1)
        assert len(connection.query(NUMBER).lines) == 1
        assert fetch(site, "/readyz")[0] == 200

        (disk / "filler").unlink()
        wait_until(lambda: len(connection.query(NUMBER).lines) == 2)
        wait_until(lambda: metrics(site)["ingest_paused"] == 0)
