import subprocess
from datetime import datetime
from zoneinfo import ZoneInfo

from harness import NUMBER, boss_line, wait_until
from wire import Connection


def month(offset):
    today = datetime.now(ZoneInfo("Asia/Shanghai"))
    year, index = divmod(today.year * 12 + today.month - 1 + offset, 12)
    return f"{year}{index + 1:02}"


def record(offset, note=1):
    return boss_line(when=month(offset) + "01000000", note=note)


def test_nothing_expires_by_default(site):
    site.load("a", [record(-200), record(0)])
    site.run("pack")
    assert len(site.query()) == 2


def test_a_server_expires_whole_months_once_a_new_one_begins(site):
    site.configure(storage={"retention_months": 2})
    site.load("a", [record(-2), record(-1)])
    assert "expired" in str(site.load("b", [record(-4)], expect=3).stderr)
    site.load("c", [record(-3)])
    site.start()
    assert len(site.query()) == 3
    site.load("d", [record(0)])
    wait_until(lambda: site.query() == [record(-2), record(-1), record(0)])
    with Connection(site.port) as connection:
        reply = connection.query(NUMBER, start=month(-3) + "01000000")
        assert reply.error == "E410" and month(-2) in reply.message
    assert month(-2) in site.run("stats", "--month", month(-3), expect=1).stderr
    site.stop()

    site.configure(storage={"retention_months": 0})
    site.load("e", [record(-3, note=2), record(0, note=2)], expect=3)
    assert "expired" in site.run("rejects").stdout
    site.run("pack")
    site.run("verify")
    assert len(site.query()) == 4


def test_a_month_that_never_had_records_expires_all_the_same(site):
    site.configure(storage={"retention_months": 1})
    site.load("a", [record(0), record(-2)], expect=3)
    site.start()
    with Connection(site.port) as connection:
        for period in ({"start": month(-2) + "01000000"}, {"end": month(-2) + "01000000"}):
            reply = connection.query(NUMBER, **period)
            assert reply.error == "E410" and month(-1) in reply.message
        assert connection.query(NUMBER, start=month(-1) + "01000000").lines == [record(0)]
        assert connection.query(NUMBER).lines == [record(0)]
    assert month(-1) in site.run("stats", "--month", month(-2), expect=1).stderr


def test_neither_a_wrong_clock_nor_a_far_future_record_wipes_the_store(site):
    site.configure(storage={"retention_months": 1})
    kept = [record(-1), record(0), record(120)]
    site.load("a", kept)
    site.run("pack")
    assert site.query() == kept

    # Both at once: the clock now agrees with the stray record.
    later = ["faketime", "--exclude-monotonic", "-f", "+11y"]
    subprocess.run(
        [*later, *site.command("load", site.write("b", [record(0, note=2)]))], check=True
    )
    subprocess.run([*later, *site.command("pack")], check=True)
    assert len(site.query()) == 4
    assert site.files()[1]["committed_at"][:4] > site.files()[0]["committed_at"][:4]
