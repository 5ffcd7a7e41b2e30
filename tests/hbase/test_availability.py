"""Gateways that fail, replies that are lost, and servers that die."""

import pytest
from gateway import count_rows

from harness import NUMBER, boss_line, free_port, wait_until
from wire import Connection


def calls(name, count=3):
    return [boss_line(when=f"201704180928{second:02}", note=name) for second in range(count)]


def ask(site):
    with Connection(site.port) as connection:
        return connection.query(NUMBER)


def test_no_gateway_is_a_clear_failure(new_site):
    address = f"127.0.0.1:{free_port()}"
    result = new_site(gateways=[address]).run("files", expect=1)
    assert f"HBase is out of reach: gateway {address}" in result.stderr


def test_calls_fail_over_to_the_gateway_that_answers(new_site, new_link):
    one, two = new_link(), new_link()
    site = new_site(gateways=[f"127.0.0.1:{free_port()}", one.address, two.address])
    site.load("a.cdr", calls("a"))
    site.configure(storage={"hbase": {"read_timeout": "3s"}})
    site.start()
    assert ask(site).lines == calls("a")
    one.cut = True
    site.load("b.cdr", calls("b"))
    assert len(ask(site).lines) == 6
    one.cut, two.silent = False, True
    for _ in range(2):
        assert len(ask(site).lines) == 6


@pytest.mark.parametrize("fault", ["cut", "silent"])
def test_while_hbase_is_away_queries_fail_and_files_wait(new_site, new_link, fault):
    link = new_link()
    site = new_site(gateways=[link.address])
    site.load("a.cdr", calls("a"))
    site.configure(storage={"hbase": {"read_timeout": "3s", "write_timeout": "3s"}})
    site.start()
    setattr(link, fault, True)
    site.deliver("b.cdr", calls("b"))
    reply = ask(site)
    assert (reply.error, reply.lines) == ("E503", [])
    wait_until(lambda: "out of reach" in site.log.read_text())
    assert site.waiting() == ["b.cdr"]

    setattr(link, fault, False)
    wait_until(lambda: not site.waiting())
    assert sorted(wait_until(lambda: ask(site).lines)) == sorted(calls("a") + calls("b"))
    assert NUMBER not in site.log.read_text() and NUMBER[::-1] not in site.log.read_text()


@pytest.mark.parametrize("method", [b"checkAndPut", b"putMultiple", b"increment"])
def test_a_write_whose_reply_is_lost_counts_once(new_site, new_link, method):
    link = new_link()
    site = new_site(gateways=[link.address])
    site.load("a.cdr", calls("a"))
    link.lose_reply_to, link.replies_to_lose = method, 2
    site.load("b.cdr", calls("b"))
    assert link.replies_to_lose == 0
    assert [entry["state"] for entry in site.files()] == ["loaded", "loaded"]
    assert sorted(site.query()) == sorted(calls("a") + calls("b"))


def test_a_commit_of_unknown_outcome_is_not_made_again(new_site, new_link):
    link = new_link()
    site = new_site(gateways=[link.address], retries=0)
    site.start()
    link.lose_reply_to, link.replies_to_lose = b"a.cdr", 1
    site.deliver("a.cdr", calls("a"))
    wait_until(lambda: not site.waiting())
    site.run("pack")
    assert link.replies_to_lose == 0
    assert [entry["state"] for entry in site.files()] == ["loaded"]
    assert site.query() == calls("a")


def test_a_server_takes_over_what_a_dead_one_claimed_and_wrote(new_site, new_link, gateway):
    link = new_link()
    doomed = new_site("doomed", gateways=[link.address])
    doomed.start()
    link.stall_at = b"a.cdr"  # Only the commit names the file.
    doomed.deliver("a.cdr", calls("a"))
    wait_until(lambda: link.silent)
    assert count_rows(gateway, doomed.table()) == 3

    heir = new_site("heir", namespace=doomed.namespace, abandon_after="1s", cleanup_delay="1s")
    heir.share_folders_of(doomed)
    heir.start()
    assert ask(heir).lines == []
    doomed.kill()
    wait_until(lambda: not heir.waiting())
    assert ask(heir).lines == calls("a")
    (entry,) = heir.files()

    # With the heir's load withdrawn, any row that stays is the dead server's.
    heir.run("withdraw", entry["id"])
    wait_until(lambda: count_rows(gateway, heir.table()) == 0)


def test_two_servers_share_a_drop_directory_and_cursors(new_site):
    one = new_site("one")
    two = new_site("two", namespace=one.namespace)
    two.share_folders_of(one)
    one.start()
    two.start()
    expected = []
    for number in range(30):
        one.deliver(f"{number}.cdr", calls(str(number)))
        one.deliver(f"{number}-again.cdr", calls(str(number)))
        expected += calls(str(number))
    wait_until(lambda: not one.waiting())
    assert sorted(entry["state"] for entry in two.files()) == ["loaded"] * 30 + ["repeat"] * 30
    with Connection(one.port) as first, Connection(two.port) as second:
        page = first.query(NUMBER, limit=40)
        lines = page.lines + second.query(NUMBER, cursor=page.cursor).lines
    assert sorted(lines) == sorted(expected)
    one.run("verify")
