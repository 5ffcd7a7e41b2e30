import csv
import subprocess
from collections import Counter
from datetime import datetime, timedelta

import pytest

from harness import BINARY, ROOT


def generate(site, folder, *options):
    site.run("generate", folder, *options)
    return {file.name: file.read_text() for file in sorted((site.folder / folder).iterdir())}


def fields_of(files):
    return [line.split("|") for text in files.values() for line in text.splitlines()]


def test_the_seed_decides_the_bytes_and_slices_are_parts_of_the_whole(site):
    options = ("--records", 1003, "--files", 4)
    whole = generate(site, "a", *options)
    assert [text.count("\n") for text in whole.values()] == [250, 251, 251, 251]
    middle = generate(site, "b", *options, "--first-file", 2, "--last-file", 3)
    assert middle == dict(list(whole.items())[1:3])
    assert fields_of(generate(site, "c", *options, "--seed", 2)) != fields_of(whole)


def test_records_are_shaped_like_traffic(site):
    records = fields_of(generate(site, "a", "--records", 40000, "--month", 201712, "--months", 2))
    assert len({(record[0], len(record)) for record in records}) == 4
    assert {record[6][:6] for record in records} == {"201712", "201801"}
    activity = sorted(Counter(record[5] for record in records).values())
    assert len(activity) == 100 and activity[-1] > 3 * activity[50]
    assert len({(record[5], record[21]) for record in records}) == 100  # One IMSI each.
    newest, late = datetime.min, 0
    for record in records:
        time = datetime.fromisoformat(f"{record[6]}T{record[7]}")
        newest = max(newest, time)
        late += newest - time > timedelta(minutes=5)
    assert 0.015 < late / len(records) < 0.025


def test_every_record_loads(site):
    records = fields_of(generate(site, "a", "--records", 5000, "--files", 2))
    site.run("load", "a")
    assert [entry["stored"] for entry in site.files()] == [2500, 2500]
    number = records[0][5]
    assert sorted(site.query(number)) == sorted("|".join(x) for x in records if x[5] == number)


def test_csv_has_a_header_and_quoted_fields(site):
    (text,) = generate(site, "a", "--records", 300, "--layout", "csv").values()
    rows = list(csv.DictReader(text.splitlines()))
    assert len(rows) == 300
    assert all(row["caller_id"].endswith(f'" <{row["caller"]}>') for row in rows)


@pytest.mark.parametrize(
    "options",
    [("--month", "201713"), ("--layout", "xml"), ("--files", 11), ("--first-file", 2)],
)
def test_wrong_options_are_named_and_write_nothing(site, options):
    assert options[0] in site.run("generate", "a", "--records", 10, *options, expect=2).stderr
    assert not (site.folder / "a").exists()


def test_the_demo_shows_records():
    environment = {"CDRSTORE": str(BINARY), "PATH": "/usr/bin:/bin"}
    shown = subprocess.check_output([ROOT / "tools/demo"], env=environment, text=True)
    assert shown.count("|13900000412|201704") == 5
