"""Power cuts, failing calls and full disks, while a file is loaded or the store is changed."""

import os
import shutil
import subprocess
from contextlib import suppress

import pytest

from faults import SUBSCRIBERS, Fault, all_records, calls, files_below, loaded_names, mounted, steps
from harness import Site, wait_until
from wire import Connection

OLD, NEW = calls("old"), calls("new", 3000)


def prepare(folder):
    """A store with one file in it, and another, with one bad line, in its drop directory."""
    site = Site(folder)
    site.configure(ingest={"settle": "50ms"}, storage={"reserve": 0})
    site.load("old", OLD)
    site.write("var/drop/new", [*NEW, "a bad line"])
    return site


def serve_under(site, fault):
    """Runs until the fault, or else to the end of the work. Returns whether the log tells of it."""
    with site.log.open("wb") as log:
        site.server = subprocess.Popen(site.command("serve"), env=fault.env, stderr=log)
    wait_until(lambda: fault.happened or is_archived(site))
    return "stored 3000 records" in site.log.read_text()


def is_archived(site):
    return any(path.endswith("/new") for path in files_below(site.archive))


def check_ends_well(site):
    if site.server is None:
        site.start()
    wait_until(lambda: is_archived(site) and not files_below(site.drop))
    assert [(x["name"], x["state"]) for x in site.files()] == [("old", "loaded"), ("new", "loaded")]
    assert all_records(site) == sorted(OLD + NEW)
    (archived,) = (path for path in files_below(site.archive) if path.endswith("/new"))
    assert open(archived).read().splitlines() == [*NEW, "a bad line"]
    assert any("a bad line" in open(path).read() for path in files_below(site.rejects))
    site.run("verify")


def check_whole_or_absent(site, reported):
    names = loaded_names(site)
    assert names == ["new", "old"] or (names == ["old"] and not reported)
    assert all_records(site) == sorted(OLD + (NEW if "new" in names else []))


def cut_power(tmp_path, at, no_sync=False):
    """What reached an ext4 image at call `at` is what a disk would hold. True if work was left."""
    image, copy = tmp_path / "disk.img", tmp_path / "copy.img"
    image.unlink(missing_ok=True)
    subprocess.run(["/sbin/mkfs.ext4", "-q", image, "32M"], check=True, capture_output=True)
    with mounted(tmp_path / "disk", "-o", "loop,commit=3600", image) as disk:
        with prepare(disk / "site") as site:
            subprocess.run(["sync", "--file-system", disk], check=True)
            site.log = tmp_path / "serve.log"
            fault = Fault(tmp_path, at, "kill", no_sync)
            reported = serve_under(site, fault)
        shutil.copyfile(image, copy)
    with mounted(tmp_path / "after", "-o", "loop", copy) as disk, Site(disk / "site") as site:
        site.configure(ingest={"settle": "50ms"}, storage={"reserve": 0})
        check_whole_or_absent(site, reported)
        check_ends_well(site)
    return fault.happened


def test_a_power_cut_at_any_step_loses_and_doubles_nothing(tmp_path):
    for at in steps(11):
        if not cut_power(tmp_path, at):
            break
    assert at > 20


def test_the_power_cut_is_felt_when_syncing_is_off(tmp_path):
    with pytest.raises(AssertionError, match=r"not True|damaged"):
        cut_power(tmp_path, 0, no_sync=True)


def has_settled(site):
    """A server that met a failure goes on by itself, asks for a restart, or never started."""
    ended = site.server.poll() is not None
    return ended or is_archived(site) or "restart cdrstore" in site.log.read_text()


@pytest.mark.parametrize("error", ["EIO", "ENOSPC"])
def test_a_failure_of_any_write_sync_or_rename_loses_and_doubles_nothing(tmp_path, error):
    for at in steps(9 if error == "EIO" else 13):
        shutil.rmtree(tmp_path / "site", ignore_errors=True)
        with prepare(tmp_path / "site") as site:
            fault = Fault(tmp_path, at, error)
            serve_under(site, fault)
            wait_until(lambda: has_settled(site))  # noqa: B023
            assert site.server.poll() in (None, 1), site.log.read_text()
            site.kill()
            check_whole_or_absent(site, "stored 3000 records" in site.log.read_text())
            check_ends_well(site)
        if not fault.happened:
            break
    assert at > 20


@pytest.mark.parametrize("command", ["pack", "withdraw", "replace"])
def test_a_failure_of_any_call_leaves_a_command_done_or_undone(site, command):
    kept, other = calls("kept"), calls("other", month="201705")
    for name, lines in [("kept", kept), ("old", OLD), ("gone", calls("gone", month="201703"))]:
        site.load(name, lines)
    site.run("withdraw", 3)
    arguments, done = {
        "pack": ([], kept + OLD),
        "withdraw": ([2], kept),
        "replace": ([2, "--with", site.write("other", other)], kept + other),
    }[command]
    before = shutil.copytree(site.data, site.folder / "before")
    for at in steps(1 if command == "pack" else 7):
        shutil.rmtree(site.folder / "var")
        shutil.copytree(before, site.data)
        fault = Fault(site.folder, at, "EIO")
        code = site.run(command, *arguments, expect=None, env=fault.env).returncode
        records = all_records(site)
        assert records == sorted(done) or (code == 1 and records == sorted(kept + OLD)), at
        site.run("verify")
        if not fault.happened:
            break
    assert at > 10


def fill(folder):
    filler = folder / ".filler"
    with suppress(OSError), filler.open("wb", buffering=0) as out:
        while True:
            out.write(bytes(4096))
    return filler


@pytest.mark.parametrize("full", ["data", "archive", "rejects"])
def test_a_file_waits_for_room_and_then_loads_by_itself(tmp_path, full):
    with mounted(tmp_path / "site/var" / full, "-t", "tmpfs", "-o", "size=8m", "tmpfs") as disk:
        with prepare(tmp_path / "site") as site:
            os.rename(site.drop / "new", site.folder / "new")
            site.start()
            filler = fill(disk)
            os.rename(site.folder / "new", site.drop / "new")
            wait_until(lambda: "files have to wait" in site.log.read_text())
            assert files_below(site.drop)
            check_whole_or_absent(site, reported=False)
            filler.unlink()
            check_ends_well(site)


def test_no_record_is_served_while_the_audit_trail_is_full(tmp_path):
    with mounted(tmp_path / "site/var/audit", "-t", "tmpfs", "-o", "size=1m", "tmpfs") as disk:
        with Site(tmp_path / "site") as site:
            site.load("old", OLD)
            filler = fill(disk)
            site.start()
            with Connection(site.port) as connection:
                refusal = connection.query(SUBSCRIBERS[0])
                assert refusal.error and "audit" in refusal.message and not refusal.lines
                filler.unlink()
                assert len(connection.query(SUBSCRIBERS[0]).lines) == len(OLD) // 2
