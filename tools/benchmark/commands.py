"""An operator's commands and the console, all on one packed store of the usual workload."""

import json
import urllib.request
from functools import partial
from typing import Any

from .peer import Trial
from .peers.postgresql import Postgresql
from .server import Server
from .shapes import load_and_pack
from .system import CDRSTORE, BenchError, Figures, run, timed, wait_until
from .ways import BOSS
from .workload import FIRST_NUMBER, MONTH, YEAR

PERIOD = f"{YEAR}{MONTH:02}"


def ask_console(server: Server, name: str, body: dict[str, str] | None = None) -> Any:
    url = f"http://127.0.0.1:{server.admin_port}/api/{name}"
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return json.load(reply)


def time_console(server: Server) -> dict[str, float]:
    def has_days() -> bool:
        return "groups" in ask_console(server, "days", {"month": PERIOD})

    lookup = {"subscriber": str(FIRST_NUMBER)}
    return {
        "Console: the overview": timed(lambda: ask_console(server, "status")),
        "Console: a lookup": timed(lambda: ask_console(server, "records", lookup)),
        "Console: records by day": timed(lambda: wait_until(has_days, "the days", 0.05)),
    }


def time_restore(trial: Trial) -> float:
    config = trial.folder / "restored/cdrstore.yaml"
    config.parent.mkdir()
    config.write_text("{}")
    return timed(lambda: run(CDRSTORE, "restore", trial.folder / "backup", "--config", config))


def time_copy(server: Server) -> float:
    Postgresql.install()
    database = Postgresql(server.trial)
    url = "postgresql://{PGUSER}:{PGPASSWORD}@{PGHOST}:{PGPORT}/{PGDATABASE}"
    server.stop()
    server.config.write_text(json.dumps({"postgres": {"url": url.format(**database.environment)}}))
    seconds = timed(lambda: server.run("sync-postgres"))
    if int(database.sql("SELECT count(*) FROM cdrstore.sdetail")) != server.trial.workload.records:
        raise BenchError("the PostgreSQL copy has another number of records")
    return seconds


def measure_commands(trial: Trial) -> Figures:
    server = Server(trial, layouts=[BOSS])
    records = load_and_pack(server)["records"]
    commands = {
        "`stats --by day,type`": ("stats", "--by=day,type"),
        "`export`": ("export", f"{trial.folder}/export", f"--month={PERIOD}"),
        "`verify`": ("verify",),
        "`backup`": ("backup", f"{trial.folder}/backup"),
        "`backup` again": ("backup", f"{trial.folder}/backup"),
    }
    seconds = {name: timed(partial(server.run, *words)) for name, words in commands.items()}
    seconds["`restore`"] = time_restore(trial)
    seconds |= time_console(server)
    seconds["`sync-postgres`"] = time_copy(server)
    rows = {name: {"seconds": value} for name, value in seconds.items()}
    return {"records": records, "heading": "Task", "rows": rows}
