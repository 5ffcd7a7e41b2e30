"""The drop directory: nothing half-written is loaded, and nothing unread is archived."""

import fcntl
import itertools
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from harness import wait_until
from intake_site import (
    N,
    content,
    files_below,
    record,
    records,
    states,
    stored,
    use_layout,
    wait_for_drop,
)
from wire import Connection


@pytest.fixture(autouse=True)
def simple_layout(site):
    use_layout(site)


QUICK = {"settle": "100ms", "rescan": "50ms"}


def drop(site, name, lines):
    return site.write(f"var/drop/{name}", lines)


def pass_a_file(site):
    """Shows that the watcher has had time for whatever was dropped before."""
    time.sleep(0.3)
    count = len(site.files())
    drop(site, f"later{count}", [record(count, number="10086")])
    wait_until(lambda: site.files("--name", f"later{count}"))


def test_an_empty_a_refused_and_a_good_file_all_leave(site):
    site.start()
    drop(site, "empty", [])
    drop(site, "cut.gz", b"\x1f\x8b\x08")
    drop(site, "good", [record(), "bad"])
    entries = {entry["name"]: entry for entry in wait_for_drop(site, 3)}
    assert list(site.drop.iterdir()) == [] and site.query() == [record()]
    assert [path.name for path in files_below(site.archive)] == ["empty", "good"]
    assert Path(entries["good"]["location"]).read_bytes() == content([record(), "bad"])
    assert Path(entries["cut.gz"]["location"]).is_relative_to(site.rejects)
    assert Path(entries["cut.gz"]["location"]).exists()
    assert N not in site.log.read_text()


@pytest.mark.parametrize(
    ("events", "lacking"),
    [(True, ""), (False, ""), (False, "-lease"), (True, "-lease,-sys_ptrace")],
)
def test_a_writer_that_pauses_mid_line_is_waited_for(site, events, lacking):
    """Without leases /proc shows the writer, and without that the events do."""
    if lacking and os.geteuid() != 0:
        pytest.skip("only root can write as another user")
    site.configure(ingest=QUICK | {"events": events})
    site.start(wrapper=["setpriv", f"--bounding-set={lacking}"] if lacking else [])
    data = content(records(2, text="complete"))
    with (site.drop / "slow").open("wb", buffering=0) as writer:
        if lacking:
            os.fchown(writer.fileno(), 65534, 65534)
        writer.write(data[:-5])
        pass_a_file(site)
        assert site.query() == []
        writer.write(data[-5:])
    wait_for_drop(site, 2)
    assert stored(site) == records(2, text="complete") and states(site) == ["loaded"] * 2


def test_a_writer_that_closes_mid_line_and_soon_goes_on_is_waited_for(site):
    site.start()
    for attempt in itertools.count():
        number = f"139{attempt:08}"
        lines = records(2, number=number, text="complete")
        started = time.monotonic()
        path = drop(site, number, content(lines)[:-5])
        time.sleep(0.2)
        with path.open("ab") as writer:
            writer.write(content(lines)[-5:])
        if time.monotonic() - started < 0.9:  # Else a busy machine made the pause too long.
            break
    wait_until(lambda: site.query(number))
    assert stored(site, number) == lines


def test_temporary_names_are_loaded_only_after_their_rename(site):
    site.configure(ingest=QUICK)
    site.start()
    names = ["x.tmp", "x.part", "x.filepart", ".x", ".hidden/x"]
    paths = [drop(site, name, [record(i)]) for i, name in enumerate(names)]
    (site.drop / "link").symlink_to(site.write("outside", [record(9)]))
    os.mkfifo(site.drop / "pipe")
    pass_a_file(site)
    assert site.query() == []
    for i, path in enumerate(paths):
        path.rename(site.drop / f"final{i}")
    wait_for_drop(site, 6)
    assert stored(site) == records(5, 0)


def test_a_file_waits_for_its_marker(site):
    site.configure(ingest=QUICK)
    plain = {"name": "plain", "subscriber": 1, "time": 2}
    site.configure(
        layouts=[plain | {"name": "marked", "files": "*.dat", "ready_suffix": ".ok"}, plain]
    )
    site.start()
    drop(site, "a.dat", [record(1)])
    drop(site, "b.dat", [record(2)])
    pass_a_file(site)
    assert site.query() == []
    drop(site, "a.dat.ok", [])
    drop(site, "b.ok", [])
    assert len(wait_for_drop(site, 3)) == 3 and stored(site) == records(2)
    assert list(site.drop.iterdir()) == []


@pytest.mark.parametrize(("events", "count"), [(True, 20000), (False, 300)])
def test_many_files_in_subfolders_are_all_loaded(site, events, count):
    site.configure(ingest=QUICK | {"events": events})
    site.start(wrapper=["prlimit", "--nofile=256"])
    for i in range(count):
        drop(site, f"feed{i % 3}/deep/{i}" if i % 2 else str(i), [record(i)])
    wait_until(lambda: not any(names for _, _, names in os.walk(site.drop)))
    assert states(site) == ["loaded"] * count
    assert stored(site) == sorted(records(count, 0))


def test_a_reused_name_overwrites_nothing_in_the_archive(site):
    site.start()
    versions = [[record(0), record(i)] for i in (1, 2, 3)]
    for count, (name, lines) in enumerate(zip("aab", versions, strict=True), 1):
        drop(site, name, lines)
        wait_for_drop(site, count)
    assert sorted(p.read_bytes() for p in files_below(site.archive)) == list(map(content, versions))
    assert stored(site) == records(4, 0)


def test_a_file_that_is_appended_to_or_renamed_over_while_it_loads(site):
    site.start()
    filler = content(records(200000, number="10086"))
    other_name = site.write("other name", filler + content([record(1)]))
    os.link(other_name, site.drop / "a")
    while (site.drop / "a").exists():
        pass
    site.server.send_signal(signal.SIGSTOP)
    if not list(site.drop.glob(".claim-*/a")):
        pytest.skip("the file was loaded before it could be changed")
    with other_name.open("ab") as writer:
        writer.write(content([record(2)]))
    site.write("next", [record(3)]).rename(site.drop / "a")
    site.server.send_signal(signal.SIGCONT)
    site.configure(ingest={"compress_after": "0s"})
    site.stop()
    site.start()
    wait_until(lambda: stored(site) == records(3))
    site.run("verify")


def test_what_is_written_to_an_archived_file_is_still_loaded(site):
    site.start()
    drop(site, "a", [record(1)])
    with open(wait_for_drop(site, 1)[0]["location"], "ab") as writer:
        writer.write(content([record(2)]))
    site.stop()
    site.configure(ingest={"compress_after": "0s"})
    site.start()
    wait_for_drop(site, 2)
    assert states(site) == ["replaced", "loaded"] and stored(site) == records(2)


def put_back_into_claim(site, entry):
    """Leaves things as a crash between the commit and the move does."""
    location = Path(entry["location"])
    claim = site.drop / f".claim-{location.parent.parent.name}.{location.parent.name}"
    claim.mkdir()
    return location.rename(claim / location.name)


def test_a_crash_between_commit_and_move_leaves_no_trace(site):
    site.start()
    drop(site, "a", records(2))
    (entry,) = wait_for_drop(site, 1)
    site.run("withdraw", entry["id"])
    site.kill()
    put_back_into_claim(site, entry)
    site.start()
    wait_until(lambda: not list(site.drop.iterdir()))
    assert states(site) == ["withdrawn"] and Path(entry["location"]).exists()


def test_a_file_that_grew_between_commit_and_move_is_read_again(site):
    site.start()
    drop(site, "a", content(records(2, text="complete"))[:-4])
    (entry,) = wait_for_drop(site, 1)
    site.kill()
    put_back_into_claim(site, entry).write_bytes(content(records(3, text="complete")))
    site.start()
    wait_for_drop(site, 2)
    assert stored(site) == records(3, text="complete")


def test_the_claim_of_another_server_is_taken_over_once_it_is_dead(site):
    site.configure(ingest=QUICK)
    claim = drop(site, ".claim-2017-04-18.092802-0/a", [record()]).parent
    with (claim / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        site.start()
        pass_a_file(site)
        assert site.query() == []
    wait_for_drop(site, 2)
    assert site.query() == [record()]


def test_a_refused_file_is_retried_into_the_archive(site):
    site.start()
    drop(site, "a", [record().replace("|", ";")])
    wait_for_drop(site, 1)
    use_layout(site, delimiter=";")
    site.run("retry")
    assert states(site) == ["refused", "loaded"] and len(site.query()) == 1
    assert files_below(site.archive) == [Path(site.files()[1]["location"])]


def test_the_archive_is_compressed_and_expires_only_if_told_to(site):
    old = site.write("var/archive/2017-04-18/092802-0/old", [record()])
    site.configure(ingest={"compress_after": "0s"})
    site.start()
    drop(site, "a", records(1000))
    location = Path(wait_for_drop(site, 1)[0]["location"])
    wait_until(lambda: not location.exists())
    packed = location.with_name("a.zst")
    assert packed.stat().st_size < len(content(records(1000))) / 4 and old.exists()
    site.run("load", packed)
    site.load("cut.zst", packed.read_bytes()[:-2], expect=3)
    assert states(site) == ["loaded", "repeat", "refused"]
    site.stop()
    site.configure(ingest={"archive_retention_days": 30})
    site.start()
    wait_until(lambda: not old.exists())
    assert packed.exists()


def test_the_archive_may_be_inside_the_drop_directory(site):
    site.configure(ingest=QUICK | {"archive": "var/drop/done", "rejects": "var/drop/bad"})
    site.start()
    drop(site, "a", [record(), "bad"])
    wait_for_drop(site, 1)
    pass_a_file(site)
    assert states(site) == ["loaded"] * 2


def test_the_archive_may_be_on_another_disk(site):
    archive = Path(tempfile.mkdtemp(dir="/dev/shm"))
    try:
        site.configure(ingest={"archive": str(archive)})
        site.start()
        drop(site, "sub/a", records(3))
        wait_for_drop(site, 1)
        assert [path.read_bytes() for path in files_below(archive)] == [content(records(3))]
    finally:
        shutil.rmtree(archive)


def test_a_file_that_fills_the_disk_loads_once_there_is_room(site):
    private = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private, "mount", "-t", "tmpfs", "none", site.folder]).returncode:
        pytest.skip("a small disk cannot be mounted here")
    site.configure(storage={"reserve": "0"})
    site.data.mkdir(parents=True)
    script = 'mount -t tmpfs -o size=96m none var/data && exec "$@"'
    site.start(wrapper=[*private, "sh", "-c", script, "sh"])
    disk = Path(f"/proc/{site.server.pid}/root{site.data}")
    space = os.statvfs(disk)
    with (disk / "filler").open("wb") as filler:
        os.posix_fallocate(filler.fileno(), 0, space.f_bavail * space.f_frsize - 300000)
    lines = [record(i, os.urandom(40).hex()) for i in range(20000)]
    drop(site, "a", lines)
    wait_until(lambda: "files have to wait" in site.log.read_text())
    with Connection(site.port) as client:
        assert client.query(N).lines == [] and files_below(site.archive) == []
        (disk / "filler").unlink()
        wait_until(lambda: files_below(site.archive))
        assert sorted(client.query(N).lines) == sorted(lines)
