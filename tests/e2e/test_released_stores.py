"""Stores and backups that released versions wrote open whole. See make_released_store.py."""

import json
import shutil
import subprocess

import pytest

from harness import NUMBER, boss_line
from make_released_store import LAYOUTS, PAGE, RELEASED, digest
from wire import Connection


@pytest.fixture(params=["format-1"])
def expected(site, request):
    subprocess.run(["tar", "xf", RELEASED / f"{request.param}.tar.xz"], cwd=site.folder, check=True)
    site.configure(layouts=LAYOUTS)
    return json.loads((site.folder / "expected.json").read_text())


def assert_whole(site, expected):
    records = expected["records"]
    assert {number: digest(site.query(number)) for number in records} == records
    for then, now in zip(expected["files"], site.files(), strict=False):
        assert then.items() <= now.items()
    assert len(site.files()) >= len(expected["files"])
    assert "a bad line" in site.run("rejects", "--lines").stdout
    site.run("verify")


def test_a_released_store_opens_whole_and_goes_on_working(site, expected):
    assert_whole(site, expected)
    site.load("new", [boss_line("10086")])
    site.run("pack")
    assert_whole(site, expected)
    assert site.query("10086") == [boss_line("10086")]


def test_its_cursors_stay_good(site, expected):
    site.start()
    with Connection(site.port) as connection:
        rest = connection.query(NUMBER, cursor=expected["cursor"]).lines
        assert rest and rest == connection.query(NUMBER).lines[PAGE:]


def test_a_released_backup_restores_whole(site, expected):
    shutil.rmtree(site.folder / "var")
    site.run("restore", "backup")
    assert_whole(site, expected)
