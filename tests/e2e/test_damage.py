"""Flipped bytes, cut files and lost files give an error or the right answer, never a short one."""

import random
import shutil

import pytest

from faults import SOAK, SUBSCRIBERS, calls


def flip(path, rng):
    content = bytearray(path.read_bytes())
    content[rng.randrange(len(content))] ^= 1 << rng.randrange(8)
    path.write_bytes(content)


def cut(path, rng):
    path.write_bytes(path.read_bytes()[: rng.randrange(path.stat().st_size)])


def lose(path, _):
    path.unlink()


@pytest.mark.parametrize("damage", [flip, cut, lose])
def test_damage_never_shortens_an_answer(site, damage):
    site.load("packed", calls("packed", 3000))
    site.load("withdrawn", calls("withdrawn"))
    site.run("pack")
    site.run("withdraw", site.files("--name", "withdrawn")[0]["id"])
    site.load("fresh", calls("fresh", 1000))
    whole = site.folder / "whole"
    shutil.copytree(site.data, whole)
    right = {number: site.query(number) for number in SUBSCRIBERS}
    kinds = ["*.sst", "*.log", "MANIFEST-*", "CURRENT"]
    files = sorted(path for kind in kinds for path in (whole / "rocksdb").glob(kind))

    rng = random.Random(1)
    noticed = 0
    for original in files * (1 if not SOAK or damage is lose else 40):
        shutil.rmtree(site.data)
        shutil.copytree(whole, site.data)
        damage(site.data / original.relative_to(whole), rng)
        answers = {number: site.run("query", number, expect=None) for number in SUBSCRIBERS}
        for number, answer in answers.items():
            assert answer.returncode in (0, 1), (original.name, answer.stderr)
            if answer.returncode == 0:
                assert answer.stdout.splitlines() == right[number], original.name
        if any(answer.returncode for answer in answers.values()):
            site.run("verify", expect=1)
            noticed += 1
    assert noticed >= len(files) // 2
