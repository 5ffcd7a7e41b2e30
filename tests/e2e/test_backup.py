"""Backups, and restores after the store is lost."""

import gzip
import shutil
import subprocess
import time

import pytest

from admin import audit_trail, metrics
from harness import Site, boss_line, wait_until


def lines(*notes):
    return [boss_line(note=note) for note in notes]


def drop(site, name, content):
    """Sends a file as billing does, and returns its id once it has left the drop directory."""
    site.write(name, content).rename(site.drop / name)
    wait_until(lambda: not [path for path in site.drop.rglob(name)])
    return wait_until(lambda: [file["id"] for file in site.files() if file["name"] == name])[-1]


def lose_store(site):
    if site.server:
        site.kill()
    shutil.rmtree(site.data)


def objects(folder):
    return {path: path.stat().st_mtime_ns for path in (folder / "objects").iterdir()}


def largest_object(folder):
    return max(objects(folder), key=lambda path: path.stat().st_size)


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def test_a_backup_made_while_serving_restores_elsewhere(site, tmp_path):
    site.start()
    drop(site, "a", [*lines(1, 2), "not a record"])
    site.run("withdraw", drop(site, "b", lines(2, 3)))
    records, files, rejects = site.query(), site.files(), site.run("rejects").stdout
    site.run("backup", "backup")
    drop(site, "later", lines(4))

    other = Site(tmp_path / "other")
    other.run("restore", site.folder / "backup")
    assert [line["action"] for line in audit_trail(other)][-1] == "backup"
    assert audit_trail(other) == audit_trail(site)[: len(audit_trail(other))]
    assert other.query() == records
    assert str(other.files()).replace("/other/", "/") == str(files)
    assert other.run("rejects").stdout.replace("/other/", "/").split() == rejects.split()
    assert any(b"not a record" in path.read_bytes() for path in other.rejects.rglob("*.*"))
    other.run("verify")
    other.load("c", lines(5))
    assert len(other.query()) == 3
    assert not any(path.stat().st_mode & 0o077 for path in (site.folder / "backup").rglob("*"))


def test_a_second_backup_copies_only_what_is_new_or_damaged(site):
    backup = site.folder / "backup"
    site.run("generate", "files", "--records", 20000)
    site.run("load", "files")
    site.run("backup", backup)
    largest = largest_object(backup)
    written = objects(backup)[largest]
    site.load("a", lines(1))
    site.run("backup", backup)
    assert objects(backup)[largest] == written

    flip_a_byte(largest)
    other = Site(site.folder / "other")
    assert "damaged" in other.run("restore", backup, expect=1).stderr
    site.run("backup", backup)
    other.run("restore", backup)
    assert other.run("stats").stdout == site.run("stats").stdout

    site.run("pack")
    site.run("backup", backup)
    assert largest not in objects(backup)


def test_nothing_good_is_overwritten(site):
    site.run("generate", "files", "--records", 20000)
    site.run("load", "files")
    site.run("backup", "backup")
    manifest = (site.folder / "backup/manifest").read_bytes()
    assert "already holds a store" in site.run("restore", "backup", expect=1).stderr
    assert "neither empty nor a backup" in site.run("backup", "files", expect=1).stderr
    assert "no finished backup" in site.run("restore", "files", expect=1).stderr
    assert "ingest.directory" in site.run("backup", site.drop / "x", expect=2).stderr

    site.configure(storage={"reserve": "1000TiB"})
    assert "free" in site.run("backup", "second", expect=1).stderr
    site.configure(storage={"reserve": 0})

    flip_a_byte(max(site.data.rglob("*.sst"), key=lambda path: path.stat().st_size))
    site.run("backup", "backup", expect=1)
    lose_store(site)
    assert "another store" in site.run("backup", "backup", expect=1).stderr
    assert (site.folder / "backup/manifest").read_bytes() == manifest

    lose_store(site)
    flip_a_byte(site.folder / "backup/manifest")
    assert "damaged" in site.run("restore", "backup", expect=1).stderr


def test_looking_for_a_lost_store_does_not_block_its_restore(site):
    site.load("a", lines(1, 2))
    site.run("backup", "backup")
    site.load("b", lines(3))
    lose_store(site)
    assert site.query() == site.files() == []
    site.run("restore", "backup", "--replay")
    assert sorted(site.query()) == sorted(lines(1, 2, 3))
    site.run("verify")


def test_replay_brings_back_everything_in_order(site):
    site.start()
    first = drop(site, "a", lines(1, 2))
    site.run("backup", "backup")
    second = drop(site, "b.gz", gzip.compress("\n".join([*lines(2, 3, 3), "bad", ""]).encode()))
    site.run("withdraw", first, "--reason", "sent in error")
    drop(site, "a-again", lines(1, 2))
    third = drop(site, "c", lines(4))
    site.stop()
    site.run("replace", third, "--with", site.write("c2", lines(5)))
    site.run("withdraw", second)
    site.run("load", "--again", site.write("a", lines(1, 2)))
    site.load("d", [*lines(6), "bad"], expect=3)
    records, files = site.query(), site.files()
    assert sorted(records) == lines(1, 2, 5, 6)

    # The second time, from the same backup, through the journal that the first replay went on with.
    for note in (7, 8):
        lose_store(site)
        shutil.rmtree(site.rejects)
        site.run("restore", "backup", "--replay")
        assert (site.query(), site.files()) == (records, files)
        assert any(b"bad" in path.read_bytes() for path in site.rejects.rglob("*d*.*"))
        site.run("verify")
        site.load(f"e{note}", lines(note))
        records, files = site.query(), site.files()


def test_backups_killed_amid_loading_and_packing_leave_one_that_replays(site):
    site.configure(ingest={"compress_after": "0s"})
    site.run("generate", "files", "--records", 40000, "--files", 8, "--months", 2)
    site.run("backup", "backup")
    for delay, file in enumerate(sorted((site.folder / "files").iterdir())):
        site.start()
        file.rename(site.drop / file.name)
        commands = [site.command("pack"), site.command("backup", site.folder / "backup")]
        running = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for command in commands]
        time.sleep(0.015 * delay)
        site.kill()
        for command in running:
            command.wait()
    site.start()
    wait_until(lambda: len(list(site.archive.rglob("*.zst"))) == 8)
    counts, files = site.run("stats", "--by", "day,type").stdout, site.files()
    assert sum(file["stored"] for file in files) == 40000
    lose_store(site)
    site.run("restore", "backup", "--replay")
    assert (site.run("stats", "--by", "day,type").stdout, site.files()) == (counts, files)
    site.run("verify")


def test_replay_after_a_layout_was_corrected_and_rejects_retried(site):
    layout = {"name": "pbx", "files": "*", "delimiter": ",", "subscriber": 1, "time": [2]}
    site.configure(layouts=[layout | {"field_count": 2}])
    site.run("backup", "backup")
    site.load("a", ["10086,20170418090000", "10086,20170418090001,x"], expect=3)
    site.configure(layouts=[layout])
    site.run("retry", site.files()[0]["id"])
    records = site.query("10086")
    lose_store(site)
    site.run("restore", "backup", "--replay")
    assert site.query("10086") == records and len(records) == 2
    site.run("verify")


def test_replay_names_missing_and_changed_files_and_leaves_no_store(site):
    site.run("backup", "backup")
    site.load("gone", lines(1))
    site.load("changed", lines(2))
    lose_store(site)
    (site.folder / "gone").unlink()
    assert "/gone" in site.run("restore", "backup", "--replay", expect=1).stderr
    site.write("changed", lines(9))
    assert "changed" in site.run("restore", "backup", "--replay", "--skip-missing", expect=1).stderr

    site.write("changed", lines(2))
    site.run("restore", "backup", "--replay", "--skip-missing", expect=3)
    assert [file["state"] for file in site.files()] == ["refused", "loaded"]
    site.load("gone", lines(1))
    assert sorted(site.query()) == lines(1, 2)


@pytest.fixture
def journal(site):
    site.run("backup", "backup")
    site.load("a", lines(1))
    site.load("b", lines(2))
    (path,) = (site.folder / "var/archive.journal").iterdir()
    return path


def test_a_journal_cut_by_a_crash_catches_up(site, journal):
    whole = journal.read_bytes()
    for length in (0, 5, len(whole) // 2, len(whole) - 1):
        journal.write_bytes(whole[:length])
        site.files()
        assert journal.read_bytes() == whole


def test_a_journal_that_cannot_be_written_stops_nothing_and_shows(site, journal):
    site.start()
    aside = journal.parent.rename(site.folder / "aside")
    journal.parent.touch()
    site.load("c", lines(3))
    assert metrics(site)["journal_lag_changes"] > 0
    journal.parent.unlink()
    aside.rename(journal.parent)
    site.load("d", lines(4))
    assert metrics(site)["journal_lag_changes"] == 0
    lose_store(site)
    site.run("restore", "backup", "--replay")
    assert sorted(site.query()) == lines(1, 2, 3, 4)


def test_a_damaged_journal_is_an_error_not_a_shorter_replay(site, journal):
    lose_store(site)
    flip_a_byte(journal)
    assert "damaged" in site.run("restore", "backup", "--replay", expect=1).stderr


def test_a_restore_without_replay_keeps_the_old_journal(site, journal):
    whole = journal.read_bytes()
    lose_store(site)
    site.run("restore", "backup")
    assert site.query() == [] and journal.read_bytes() == whole
    site.load("c", lines(3))
    assert journal.with_suffix(".log.superseded-1").read_bytes() == whole
    lose_store(site)
    site.run("restore", "backup", "--replay")
    assert site.query() == lines(3)
