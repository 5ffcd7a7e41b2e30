"""The relational copy, on a real PostgreSQL."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

import pytest

from admin import metrics
from harness import BINARY, NUMBER, ROOT, Site, boss_line, wait_until


class Postgres:
    """A server that listens only on a Unix socket in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.url = f"postgresql:///postgres?host={folder}&user=cdr&password=hunter2"
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        self.tool("initdb", "--no-sync", "--auth=trust", "-U", "cdr", "-E", "UTF8", "--locale=C")

    def tool(self, name, *arguments):
        program = max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
        command = [program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, cwd="/", user=self.user, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-k {self.folder} -c listen_addresses= -c fsync=off"
        self.tool("pg_ctl", "start", "-l", self.folder / "log", "-o", options)

    def stop(self):
        self.tool("pg_ctl", "stop", "-m", "immediate")

    def sql(self, statement):
        command = ["psql", self.url, "-XAtc", statement]
        return subprocess.check_output(command, text=True).splitlines()


@pytest.fixture(scope="module")
def postgres():
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(folder))
        server.start()
        yield server
        server.stop()


@pytest.fixture
def schema(site, postgres):
    name = f"s{uuid.uuid4().hex}"
    site.configure(postgres={"url": postgres.url, "schema": name})
    return name


def record(month, note):
    return boss_line(when=f"{month}01000000", note=note)


def caught_up(site):
    wait_until(lambda: metrics(site)["postgres_lag_changes"] == 0)


def test_the_copy_follows_loads_withdrawals_replacements_and_months(site, postgres, schema):
    def check(first_month, rows):
        caught_up(site)
        copied = postgres.sql(f"SELECT record FROM {schema}.records")
        assert sorted(copied) == sorted(site.query(NUMBER, "--from", f"{first_month}01"))
        assert postgres.sql(f"SELECT count(*) FROM {schema}.sdetail") == [str(rows)]

    site.load("a", [record(201702, 1), record(201703, 1), record(201704, "详单\\N\t'")])
    site.start()
    check(201703, rows=2)
    site.load("b", [record(201703, 1), record(201704, 2), record(201704, 2), record(201702, 2)])
    check(201703, rows=4)
    first, second = (file["id"] for file in site.files())
    site.run("withdraw", first)
    check(201703, rows=2)
    site.run("replace", second, "--with", site.write("b2", [record(201703, 3), record(201704, 3)]))
    check(201703, rows=2)
    site.load("c", [record(201705, 1)])
    check(201704, rows=2)
    tables = f"SELECT tablename FROM pg_tables WHERE schemaname = '{schema}' ORDER BY 1"
    assert postgres.sql(tables)[-3:] == ["sdetail", "sdetail_201704", "sdetail_201705"]

    # With no server running, and from files that are gone or have changed by the time it is.
    site.stop()
    site.load("gone", [record(201704, 4), record(201705, 4)])
    site.load("changed", [record(201705, 5)])
    (site.folder / "gone").unlink()
    site.write("changed", [record(201705, 6)])
    site.start()
    check(201704, rows=5)


def test_postgres_being_down_or_stuck_delays_nothing(site, postgres, schema):
    site.load("a", [record(201704, 1)])
    site.start()
    caught_up(site)
    postgres.stop()
    try:
        site.load("b", [record(201704, 2)])
        assert len(site.query()) == 2
        wait_until(lambda: metrics(site)["postgres_up"] == 0)
        wait_until(lambda: metrics(site)["postgres_lag_seconds"] > 0)
    finally:
        postgres.start()
    caught_up(site)
    assert postgres.sql(f"SELECT count(*) FROM {schema}.sdetail_201704") == ["2"]
    assert "hunter2" not in site.log.read_text()

    (backend,) = postgres.sql(
        "SELECT pid FROM pg_stat_activity WHERE application_name = 'cdrstore'"
    )
    os.kill(int(backend), signal.SIGSTOP)
    try:
        site.load("c", [record(201704, 3)])
        wait_until(lambda: metrics(site)["postgres_lag_seconds"] > 1)
        site.stop()
    finally:
        os.kill(int(backend), signal.SIGCONT)


def test_the_runbook_loads_the_months_back(site, postgres, schema):
    site.load("a", [record(201703, "%41\t\\"), record(201704, 1)])
    pbx = {"name": "pbx", "files": "*", "delimiter": ",", "subscriber": 1, "time": [2], "type": 3}
    site.configure(layouts=[pbx])
    site.load("b", [f"{NUMBER},20170402000000,5%语音,\t"])
    site.run("sync-postgres")

    # The copy may be all that is left, so an empty store must not bring it "up to date".
    other = Site(site.folder / "other")
    other.configure(postgres=site.settings["postgres"])
    assert "another store" in other.run("sync-postgres", expect=1).stderr

    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/operations.md").read_text(), re.S)
    (script,) = [block for block in blocks if "export_lines" in block]
    environment = os.environ | {
        "url": postgres.url,
        "CDRSTORE_CONFIG": str(other.config),
        "PATH": f"{BINARY.parent}:{os.environ['PATH']}",
    }
    script = script.replace("cdrstore.", f"{schema}.")
    subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script], cwd=other.folder, env=environment, check=True
    )
    assert other.query() == site.query() and len(site.query()) == 3
    assert other.run("stats", "--by", "type").stdout.count("\n") == 4


def test_a_bad_url_is_named_without_its_password(site):
    site.configure(postgres={"url": "postgres//cdr:hunter2@localhost"})
    message = site.run("sync-postgres", expect=2).stderr
    assert "postgres.url" in message and "hunter2" not in message
