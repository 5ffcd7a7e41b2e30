"""Random queries over TCP against a plain model, across restarts and kill -9 during loads."""

import random
import time

import pytest

from harness import boss_line, wait_until
from intake_site import files_below
from wire import Connection

NUMBERS = [f"1390000{i:04}" for i in range(40)]
TYPES = ["P", "V", "G"]


def random_time(chance):
    return (
        f"20170{chance.randint(3, 5)}{chance.randint(1, 28):02}{chance.choice([0, 9, 23]):02}2802"
    )


class Model:
    """Records are (number, time, type, line)."""

    def __init__(self, chance):
        self.chance = chance
        self.files = {}

    def new_file(self):
        chance, name = self.chance, f"f{len(self.files)}.cdr"
        records = []
        for i in range(chance.choice([1, 50, 6000])):
            keys = chance.choice(NUMBERS), random_time(chance), chance.choice(TYPES)
            records.append((*keys, boss_line(*keys, note=f"{name}-{i}")))
        for earlier in list(self.files.values())[-2:]:
            records += chance.choices(earlier, k=3)
        self.files[name] = records + records[:1]
        return name, [record[3] for record in self.files[name]]

    def records(self, names):
        return {record for name in names for record in self.files[name]}


def check_queries(site, records, chance):
    keys = {record[3]: record[1:3] for record in records}
    with Connection(site.port) as client:
        everything = [line for number in NUMBERS for line in client.query(number).lines]
        assert sorted(everything) == sorted(keys)
        for _ in range(8):
            number, kind = chance.choice(NUMBERS), chance.choice(["", *TYPES])
            start, end = sorted([random_time(chance), random_time(chance)])
            order, limit = chance.choice("AD"), chance.choice([0, 7, 100])
            lines = client.pages(number, limit, start=start, end=end, kind=kind, order=order)
            assert sorted(lines) == sorted(
                line
                for who, when, what, line in records
                if who == number and start <= when <= end and kind in ("", what)
            )
            found = [keys[line] for line in lines]
            assert found == sorted(found, reverse=order == "D")


def loaded_names(site):
    return [entry["name"] for entry in site.files("--state", "loaded")]


@pytest.mark.parametrize("seed", [1, 2])
def test_every_file_is_whole_or_absent_and_in_the_end_there_once(site, seed):
    chance = random.Random(seed)
    model = Model(chance)
    for _ in range(8):
        site.configure(ingest={"directory": "var/drop"})
        site.start()
        for _ in range(chance.randint(1, 4)):
            name, lines = model.new_file()
            site.write(name, lines).rename(site.drop / name)
        # From the moment of a claim, a round takes some milliseconds.
        while any(site.drop.glob("*.cdr")) and not any(site.drop.glob(".claim-*")):
            time.sleep(0.001)
        time.sleep(chance.uniform(0, 0.02))
        site.kill() if chance.random() < 0.8 else site.stop()

        # A server that watches nothing shows the store as the crash left it.
        site.configure(ingest={"directory": "var/unused"})
        site.start()
        if (names := loaded_names(site)) and chance.random() < 0.3:
            site.run("withdraw", site.files("--name", chance.choice(names))[0]["id"])
        check_queries(site, model.records(loaded_names(site)), chance)
        site.kill()

    site.configure(ingest={"directory": "var/drop"})
    site.start()
    wait_until(lambda: not any(site.drop.iterdir()))
    entries = site.files()
    assert sorted(entry["name"] for entry in entries) == sorted(model.files)
    assert {entry["state"] for entry in entries} <= {"loaded", "withdrawn"}
    assert sorted(path.name for path in files_below(site.archive)) == sorted(model.files)
    check_queries(site, model.records(loaded_names(site)), chance)
    site.run("verify")
