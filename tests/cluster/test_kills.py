"""Kills one part after another while files are loaded and queries are checked."""

import itertools
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hbase_site import HbaseSite
from local_hbase import LocalHbase

from harness import boss_line, wait_until
from wire import Connection

NUMBERS = [str(13900000000 + i) for i in range(500)]
CALLS_IN_A_FILE = 10  # Of each subscriber.
PATIENCE_SECONDS = 600


def calls(number, file, month):
    when = (f"{month}{1 + call:02}092802" for call in range(CALLS_IN_A_FILE))
    return [boss_line(number, each, note=file) for each in when]


class Traffic:
    """Drops files, and checks that every answer holds whole files, and all that are done."""

    def __init__(self, sites):
        self.sites = sites
        self.month = 201704
        self.months = {}  # Of each file that was delivered.
        self.answers = []  # The moments of whole answers,
        self.refusals = []  # and of queries that got none.
        self.stopping = threading.Event()
        self._numbers = itertools.count()

    def deliver(self):
        file, month = next(self._numbers), self.month
        lines = [line for number in NUMBERS for line in calls(number, file, month)]
        self.sites[0].deliver(f"{file}.cdr", lines)
        self.months[file] = month
        return file

    def archived(self):
        return {int(path.name.split(".")[0]) for path in self.sites[0].archive.glob("*/*/*.cdr*")}

    def feed(self):
        while not self.stopping.wait(0.5):
            if len(self.sites[0].waiting()) < 10:
                self.deliver()

    def check(self, site, number):
        """Whether it answered; None if it is the server that was killed."""
        done = self.archived()
        try:
            with Connection(site.port) as connection:
                reply = connection.query(number)
        except ConnectionError:
            assert site.doomed, site.log.read_text()
            return None
        if reply.error:
            assert reply.error == "E503", reply.message
            return False
        seen = {(int(line.split("|")[9]), line.split("|")[6][:6]) for line in reply.lines}
        assert done <= {file for file, _ in seen}
        assert Counter(reply.lines) == Counter(x for f, m in seen for x in calls(number, f, m))
        return True

    def ask(self, site):
        while not self.stopping.wait(0.05):
            answered = self.check(site, random.choice(NUMBERS))
            if answered is not None:
                (self.answers if answered else self.refusals).append(time.monotonic())


def holds_a_claim(site):
    try:
        targets = [link.readlink() for link in Path(f"/proc/{site.server.pid}/fd").iterdir()]
    except FileNotFoundError:
        return False
    return any(path.is_relative_to(site.drop) and path.suffix == ".cdr" for path in targets)


def loading_server(traffic):
    """Returns, with the server, while one is in the middle of a load."""
    while True:
        if not traffic.sites[0].waiting():
            for _ in range(8):
                traffic.deliver()
        for site in traffic.sites:
            if holds_a_claim(site):
                return site
        time.sleep(0.001)


def outlive(traffic, what, kill):
    """Kills something under load, and reports how long loading and queries took to recover."""
    kill(loading_server(traffic))
    killed_at = time.monotonic()
    files = set(traffic.months) | {traffic.deliver()}
    wait_until(lambda: files <= traffic.archived(), PATIENCE_SECONDS)
    loaded_at = time.monotonic()
    enough = len(traffic.answers) + 40
    wait_until(lambda: len(traffic.answers) > enough, PATIENCE_SECONDS)
    refusals = [moment - killed_at for moment in traffic.refusals if moment > killed_at]
    queries = f"{len(refusals)} got E503, the last after {refusals[-1]:.1f} s" if refusals else ""
    print(f"{what}: files loaded after {loaded_at - killed_at:.1f} s;", end=" ")
    print(f"queries: {queries or 'all answered'}", flush=True)


def kill_in_turn(hbase, traffic):
    wait_until(traffic.archived, PATIENCE_SECONDS)
    outlive(traffic, "\na gateway", lambda _: hbase.run("kill", "gateway0"))
    hbase.start("gateway0")

    def kill_master(_):
        hbase.run("kill", hbase.active_master())
        traffic.month = 201705  # Only a new table needs the master.

    outlive(traffic, "the active master", kill_master)

    regions = traffic.sites[0].run("regions").stdout.splitlines()[1:]
    busiest = Counter(line.split()[2] for line in regions).most_common(1)[0][0]
    region_server = hbase.region_server_at(busiest)
    outlive(traffic, "a region server", lambda _: hbase.run("kill", region_server))

    def kill_server(site):
        site.doomed = True
        site.kill()

    outlive(traffic, "a cdrstore server", kill_server)


def test_no_answer_is_wrong_and_every_record_is_there_once(tmp_path):
    settings = {"namespace": "kills", "regions": 8, "read_timeout": "5s"}
    with (
        LocalHbase(tmp_path / "hbase", "--cluster") as hbase,
        HbaseSite(tmp_path / "one", hbase.gateways, **settings) as one,
        HbaseSite(tmp_path / "two", hbase.gateways, **settings) as two,
    ):
        two.share_folders_of(one)
        for site in (one, two):
            site.doomed = False
            site.start()
        traffic = Traffic([one, two])
        with ThreadPoolExecutor(3) as pool:
            tasks = [pool.submit(traffic.feed), *(pool.submit(traffic.ask, s) for s in (one, two))]
            try:
                kill_in_turn(hbase, traffic)
            finally:
                traffic.stopping.set()
                for task in tasks:
                    task.result()

        survivor = one if two.doomed else two
        wait_until(lambda: traffic.archived() == set(traffic.months), PATIENCE_SECONDS)
        files = Counter((entry["name"], entry["state"]) for entry in survivor.files())
        assert files == Counter((f"{file}.cdr", "loaded") for file in traffic.months)
        assert all(traffic.check(survivor, number) for number in NUMBERS)
        survivor.run("verify")
        records = len(files) * len(NUMBERS) * CALLS_IN_A_FILE
        print(f"{records} records there once; {len(traffic.answers)} answers checked meanwhile")
