"""What all commands share: usage, configuration, and reaching a store that another has open."""

import os
import re
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from faults import calls
from harness import BINARY, NUMBER, ROOT, Site, boss_line


def bare(*arguments, cwd):
    return subprocess.run([BINARY, *arguments], cwd=cwd, capture_output=True, text=True)


def test_help_and_version_succeed_and_wrong_usage_is_2(tmp_path):
    assert "serve" in bare("--help", cwd=tmp_path).stdout
    assert re.fullmatch(r"cdrstore \d+\.\d+\.\d+\n", bare("--version", cwd=tmp_path).stdout)
    for wrong in [[], ["nonsense"], ["query"], ["files", "--nonsense"], ["pack", "--config", "no"]]:
        result = bare(*wrong, cwd=tmp_path)
        assert (result.returncode, result.stdout) == (2, ""), wrong
        assert result.stderr
    assert not list(tmp_path.iterdir())


def test_check_config_lists_every_error_and_creates_nothing(tmp_path):
    (tmp_path / "bad.yaml").write_text("storage:\n  engine: sqlite\nserver:\n  lisen: x\n")
    result = bare("check-config", "--config", "bad.yaml", cwd=tmp_path)
    assert result.returncode == 2
    assert "bad.yaml:2: storage.engine:" in result.stderr
    assert "bad.yaml:4: server.lisen: unknown key" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["bad.yaml"]


@pytest.mark.parametrize(
    "section",
    ["", "storage", "storage.hbase", "ingest", "ingest.limits", "server", "audit", "admin"],
)
def test_the_example_is_valid_and_has_every_key(tmp_path, section):
    example = ROOT / "config/example.yaml"
    assert bare("check-config", "--config", example, cwd=tmp_path).returncode == 0
    probe = "unknown: 1"
    for name in reversed(section.split(".") if section else []):
        probe = f"{name}: {{{probe}}}"
    (tmp_path / "probe.yaml").write_text(probe)
    message = bare("check-config", "--config", "probe.yaml", cwd=tmp_path).stderr
    for key in message.split("the keys here are ")[1].strip().split(", "):
        assert re.search(rf"^[ #]*{key}:", example.read_text(), re.MULTILINE), key


def test_commands_at_once_all_work_without_a_server(site):
    files = [site.write(f"f{i}", calls(f"f{i}", 10)) for i in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda path: site.run("load", path), files))
    assert len(site.query()) == 8 * 5


def test_a_command_whose_reader_waits_holds_up_no_other(site):
    site.load("big", calls("big", 20000))
    with subprocess.Popen(site.command("query", NUMBER), stdout=subprocess.PIPE) as slow:
        assert slow.stdout.readline()
        site.load("small", [boss_line()])
        assert len(slow.stdout.read().splitlines()) == 9999


def test_commands_reach_a_server_under_a_long_path_through_a_private_socket(tmp_path):
    with Site(tmp_path / ("deep" * 40)) as site:
        site.start()
        assert stat.S_IMODE(os.stat(site.data / "control.sock").st_mode) == 0o600
        site.write("relative.cdr", [boss_line()])
        site.run("load", "relative.cdr")
        assert site.query() == [boss_line()]
        assert "another `cdrstore serve`" in site.run("serve", expect=1).stderr
        site.configure(time_zone="UTC")
        assert "made with Asia/Shanghai" in site.run("files", expect=2).stderr


def test_a_server_stops_although_a_command_is_not_read(site):
    site.load("big", calls("big", 100000))
    site.start()
    with subprocess.Popen(site.command("query", NUMBER), stdout=subprocess.PIPE) as slow:
        assert slow.stdout.readline()
        site.stop()
        assert len(slow.stdout.read().splitlines()) < 49999
        assert slow.wait() == 1


def test_closed_standard_streams_are_not_reused_for_files_of_the_store(site):
    site.start(wrapper=["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"])
    streams = [os.readlink(f"/proc/{site.server.pid}/fd/{number}") for number in range(3)]
    assert streams == ["/dev/null"] * 3
    site.stop()
