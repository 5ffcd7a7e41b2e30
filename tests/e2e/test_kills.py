"""kill -9 at random moments of every command that changes the store, against a model."""

import itertools
import random
import shutil
import subprocess
import time

import pytest

from faults import SOAK, Fault, all_records, calls, loaded_names
from harness import Site

KILLS = 250 if SOAK else 12
MONTHS = [f"{year}{month:02}" for year in range(2011, 2025) for month in range(1, 13)]


class History:
    """Each action returns its command and the state that the store has once it is done."""

    def __init__(self, site, seed):
        self.site, self.random = site, random.Random(seed)
        self.names = (f"f{number}" for number in itertools.count())
        self.content = {}
        self.loaded = frozenset()
        self.month = 1  # Retention keeps the newest month with records, and one before.
        self.earliest = MONTHS[0]
        self.backed_up = None
        self.add_newest_month()
        site.configure(storage={"retention_months": 1})

    def records(self, loaded):
        lines = {line for name in loaded for line in self.content[name]}
        return sorted(line for line in lines if line.split("|")[6][:6] >= self.earliest)

    def new_file(self):
        name = next(self.names)
        lines = calls(name, self.random.choice([6, 60, 900]), MONTHS[self.month])
        lines += calls(name, 4, MONTHS[self.month - 1])
        lines += calls("in-every-file", 4, MONTHS[self.month])
        self.content[name] = lines
        return name, self.site.write(f"in/{name}", lines)

    def add_newest_month(self):
        self.anchor, path = self.new_file()
        self.site.run("load", path)
        self.loaded |= {self.anchor}

    def victim(self):
        name = self.random.choice(sorted(self.loaded - {self.anchor}))
        return name, self.site.files("--name", name)[-1]["id"]

    def load(self):
        name, path = self.new_file()
        return ["load", path], self.loaded | {name}

    def withdraw(self):
        name, id = self.victim()
        return ["withdraw", id], self.loaded - {name}

    def replace(self):
        (old, id), (new, path) = self.victim(), self.new_file()
        return ["replace", id, "--with", path], self.loaded - {old} | {new}

    def pack(self):
        return ["pack"], self.loaded

    def retention(self):
        self.month += 1
        self.add_newest_month()
        self.earliest = MONTHS[self.month - 1]
        return ["pack"], self.loaded

    def backup(self):
        return ["backup", self.site.folder / "backup"], self.loaded

    def run(self, command):
        """Kills it at a call that changes a file, or after a while. Returns its exit code."""
        by_call = self.random.random() < 0.8
        fault = Fault(self.site.folder, self.random.randint(1, 90) if by_call else 0, "kill")
        process = subprocess.Popen(
            self.site.command(*command), env=fault.env, stderr=subprocess.PIPE, text=True
        )
        if not by_call:
            time.sleep(self.random.uniform(0.01, 0.08))
            process.kill()
        message = process.communicate()[1]
        assert process.returncode in (0, -9), message
        return process.returncode

    def check_backup(self, finished):
        """A killed backup leaves the one before it, or the new one, whole."""
        now = self.records(self.loaded)
        if finished or self.backed_up is not None:
            copy = Site(self.site.folder / "restored")
            copy.run("restore", self.site.folder / "backup")
            restored = all_records(copy)
            assert restored == now or (not finished and restored == self.backed_up)
            self.backed_up = restored
            shutil.rmtree(copy.folder)

    def step(self):
        actions = [self.load, self.load, self.pack, self.retention, self.backup]
        if len(self.loaded) > 1:
            actions += [self.withdraw, self.replace]
        action = self.random.choice(actions)
        command, done = action()
        killed = self.run(command) != 0

        found = loaded_names(self.site)
        assert found == sorted(done) or (killed and found == sorted(self.loaded)), command
        self.loaded = frozenset(found)
        assert all_records(self.site) == self.records(self.loaded), command
        if action == self.backup:
            self.check_backup(not killed)
        return killed


@pytest.mark.parametrize("seed", range(4 if SOAK else 2))
def test_every_command_is_all_or_nothing(site, seed):
    history = History(site, seed)
    kills = 0
    while kills < KILLS:
        kills += history.step()
    site.run("verify")
