import json
import signal
import subprocess
import time

import pytest

from harness import BINARY, NUMBER, ROOT, boss_line, wait_until


@pytest.fixture
def serving(site):
    site.load("a.cdr", [boss_line(note=str(i)) for i in range(7)])
    site.write("numbers", [NUMBER])
    site.start()
    return site


def bench(site, *options, expect=0):
    result = site.run("bench", "--numbers", "numbers", "--json", *options, expect=expect)
    return json.loads(result.stdout), result.stderr


@pytest.mark.parametrize(
    ("options", "lines"),
    [((), 7), (("--pipeline", 16), 7), (("--limit", 3, "--rate", 5000), 3), (("--totals",), 1)],
)
def test_counts_every_reply(serving, options, lines):
    figures, _ = bench(serving, "--requests", 101, "--connections", 3, *options)
    assert (figures["replies"], figures["lines"], figures["failed"]) == (101, 101 * lines, 0)
    assert 0 < figures["p50_ms"] <= figures["p99_ms"] <= figures["max_ms"]


def test_refusals_are_not_replies(serving):
    figures, message = bench(serving, "--requests", 5, "--column", "ZZ", expect=1)
    assert (figures["replies"], figures["failed"]) == (0, 5)
    assert "5 requests failed with E404" in message


def test_a_stall_counts_for_every_request_that_was_due_in_it(serving):
    def audited():
        return sum(file.stat().st_size for file in (serving.folder / "var/audit").glob("*.jsonl"))

    before = audited()
    options = ("--numbers", "numbers", "--json", "--connections", 1, "--rate", 200, "--seconds", 3)
    command = serving.command("bench", *options)
    with subprocess.Popen(command, cwd=serving.folder, stdout=subprocess.PIPE) as run:
        wait_until(lambda: audited() > before)
        serving.server.send_signal(signal.SIGSTOP)
        time.sleep(1)
        serving.server.send_signal(signal.SIGCONT)
        figures = json.load(run.stdout)
    # Timed from sending, only one request would have been slow.
    assert figures["p90_ms"] > 100


def test_no_server_is_an_error(site):
    assert str(site.port) in site.run("bench", expect=1).stderr


def test_the_benchmark_measures_and_checks_cdrstore(tmp_path):
    options = ["--records=100000", "--seconds=1", f"--dir={tmp_path}"]
    command = ["python3", "-m", "benchmark", "peers", "cdrstore", *options]
    environment = {"CDRSTORE": str(BINARY), "PATH": "/usr/bin:/bin"}
    table = subprocess.check_output(command, cwd=ROOT / "tools", env=environment, text=True)
    assert "Peak memory" in table
    assert json.loads((tmp_path / "results/100000/cdrstore.json").read_text())["records_compared"]
