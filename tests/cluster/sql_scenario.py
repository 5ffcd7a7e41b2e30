"""What Phoenix and Hive must both agree with cdrstore about."""

import contextlib
from collections import Counter

from hbase_site import HbaseSite

from harness import boss_line

LONG_NAME = "sip:alice@example.org"
CSV_LAYOUT = {
    "name": "pbx",
    "files": "*.csv",
    "delimiter": ",",
    "quote": '"',
    "subscriber": 1,
    "time": [2],
    "type": 3,
    "fields": ["caller", "start", "outcome", "note"],
    "types": {"NO ANSWER": {"fields": ["caller", "start", "outcome", "", "note"]}},
}
CSV_LINES = [
    f'{LONG_NAME},2017-04-18 09:28:02,ANSWERED,"Smith, ""J"""',
    "10086,2017-04-18 09:28:03,NO ANSWER,other,rang out",
]
# The columns cdr_subscriber, cdr_time, cdr_type and note.
CSV_ROWS = [
    ["10086", "20170418092803", "NO ANSWER", "rang out"],
    [LONG_NAME, "20170418092802", "ANSWERED", 'Smith, "J"'],
]
NUMBERS = [str(13900000000 + i) for i in range(200)]


@contextlib.contextmanager
def overlapping_files(folder, hbase, strategy):
    """Two files that share a third of their records, the second of which is newer."""
    with HbaseSite(folder, hbase.gateways, key_strategy=strategy) as site:
        lines = [boss_line(NUMBERS[i % 200], kind="PPSGV"[i % 7 % 5], note=i) for i in range(3000)]
        site.load("first.cdr", lines[:2000])
        site.load("second.cdr", lines[1000:])
        yield site


def withdraw_second(site):
    site.run("withdraw", max(entry["id"] for entry in site.files()))
    site.run("pack")


def our_counts(site):
    """By type, as [type, count] in text."""
    lines = (line for number in NUMBERS for line in site.query(number))
    return sorted([kind, str(count)] for kind, count in Counter(x[0] for x in lines).items())


@contextlib.contextmanager
def awkward_csv(folder, hbase, strategy):
    with HbaseSite(folder, hbase.gateways, key_strategy=strategy) as site:
        site.configure(layouts=[CSV_LAYOUT])
        site.load("calls.csv", CSV_LINES)
        yield site
