"""Runs the real program in a folder and on ports of its own."""

import json
import os
import signal
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("CDRSTORE", ROOT / "build" / "cdrstore"))
SANITIZED = bool(os.environ.get("CDRSTORE_SANITIZED"))
NUMBER = "13900000412"


def boss_line(number=NUMBER, when="20170418092802", kind="P", note="1"):
    """A record in the default layout."""
    return f"{kind}|P11|PW|||{number}|{when[:8]}|{when[8:]}|551|{note}|5|$"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    """Returns the first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s"
        time.sleep(0.02)
    return value


def merge(into, other):
    for key, value in other.items():
        if isinstance(value, dict) and isinstance(into.get(key), dict):
            merge(into[key], value)
        else:
            into[key] = value


class Site:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.config = self.folder / "cdrstore.yaml"
        self.drop = self.folder / "var/drop"
        self.archive = self.folder / "var/archive"
        self.rejects = self.folder / "var/rejects"
        self.data = self.folder / "var/data"
        self.log = self.folder / "serve.log"
        self.port = free_port()
        self.admin_port = free_port()
        self.server = None
        self.settings = {}
        self.configure(
            server={"listen": f"127.0.0.1:{self.port}"},
            admin={"listen": f"127.0.0.1:{self.admin_port}"},
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.server:
            self.kill()

    def configure(self, **settings):
        """Merges settings into the configuration file (JSON is YAML)."""
        merge(self.settings, settings)
        self.config.write_text(json.dumps(self.settings, indent=1, ensure_ascii=False))

    def command(self, name, *arguments):
        return [str(BINARY), name, "--config", str(self.config), *map(str, arguments)]

    def run(self, *arguments, expect=0, **options):
        """Runs a command and checks its exit code, unless `expect` is None."""
        result = subprocess.run(
            self.command(*arguments), cwd=self.folder, capture_output=True, text=True, **options
        )
        assert expect is None or result.returncode == expect, result.stderr
        return result

    def write(self, name, lines):
        """Writes lines, or exact bytes, to a file of this site and returns its path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = lines if isinstance(lines, bytes) else "".join(f"{x}\n" for x in lines).encode()
        path.write_bytes(content)
        return path

    def load(self, name, lines, expect=0):
        return self.run("load", self.write(name, lines), expect=expect)

    def query(self, number=NUMBER, *options):
        return self.run("query", number, *options).stdout.split("\n")[:-1]

    def files(self, *options):
        return json.loads(self.run("files", "--json", *options).stdout)

    def start(self, wrapper=(), **options):
        """Starts `serve` and returns once its port listens."""
        with self.log.open("ab") as log:
            command = [*wrapper, *self.command("serve")]
            self.server = subprocess.Popen(command, cwd=self.folder, stderr=log, **options)
        wait_until(self._listens)

    def _listens(self):
        assert self.server.poll() is None, self.log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        self.server.send_signal(signal.SIGTERM)
        assert self.server.wait(60) == 0, self.log.read_text()
        self.server = None

    def kill(self):
        self.server.kill()
        self.server.wait()
        self.server = None
