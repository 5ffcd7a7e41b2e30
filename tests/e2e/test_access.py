"""Clients, networks, TLS, column codes and totals."""

import datetime
import os
import signal
import socket
import ssl
import subprocess
from zoneinfo import ZoneInfo

import pytest

from harness import NUMBER, Site, boss_line, wait_until
from wire import Connection, query_frame

LAYOUTS = [
    {
        "name": "pbx",
        "files": "*.csv",
        "delimiter": ",",
        "quote": '"',
        "header": True,
        "subscriber": "caller",
        "time": ["start"],
        "type": "kind",
        "measures": {"fee": "fee"},
    },
    {"name": "boss", "measures": {"fee": 10}, "types": {"V": {"measures": {"seconds": 9}}}},
]
COLUMN_CODES = {
    "MS": [
        {"types": ["P"], "fields": [1, 6, 10], "mask": [6, 10]},
        {"types": ["V"], "fields": "all", "mask": ["subscriber"]},
    ],
    "NT": {"fields": [7, 10]},
    "PB": {"layout": "pbx", "fields": ["kind", "called", "name"], "mask": ["called"]},
}
PBX = "13700000001"
NOW = datetime.datetime.now(ZoneInfo("Asia/Shanghai")).strftime("%Y%m%d%H%M%S")
RECENT = "13900000002"


def new_secret(site):
    return dict(line.split(": ") for line in site.run("secret").stdout.splitlines())


def add_clients(site, **rules):
    """Configures a client for each name, and returns their secrets."""
    made = {name: new_secret(site) for name in rules}
    site.configure(
        clients=[
            {"name": name, "secret_hash": made[name]["secret_hash"], **rules[name]}
            for name in rules
        ]
    )
    return {name: made[name]["secret"] for name in rules}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("access")) as site:
        site.configure(layouts=LAYOUTS, column_codes=COLUMN_CODES)
        site.secrets = add_clients(
            site,
            counter={"column_codes": ["DC", "MS", "NT", "PB"]},
            portal={"column_codes": ["MS"], "months": 2},
            elsewhere={"networks": ["10.0.0.0/8"]},
            slow={"rate": 2},
        )
        fees = [("P", "0.10"), ("P", "0.2"), ("V", "9007199254740993.01"), ("V", "n/a"), ("V", "")]
        lines = [boss_line(NUMBER, f"2017041809000{i}", *fee) for i, fee in enumerate(fees)]
        lines += [boss_line(NUMBER, "20170501000000", "G", "-1")]
        site.load("a.cdr", [*lines, boss_line(RECENT, NOW), boss_line(RECENT)])
        header = "caller,start,kind,called,name,fee"
        site.load("a.csv", [header, f'{PBX},2017-04-18 09:00:00,out,13812345678,"Li, ""L""",1.5'])
        header = "fee,called,name,kind,start,caller"
        site.load("b.csv", [header, f"2.25,13887654321,王,out,2017-04-19 09:00:00,{PBX}"])
        site.load("c.csv", ["caller,start,kind", f"{PBX},2017-05-01 09:00:00,out"])
        site.start()
        yield site


def signed_in(site, name):
    link = Connection(site.port)
    assert not link.authenticate(name, site.secrets[name]).error
    return link


@pytest.fixture
def counter(served):
    with signed_in(served, "counter") as link:
        yield link


APRIL = {"start": "20170401000000", "end": "20170430235959"}


def test_totals_are_exact_and_report_what_is_not_a_number(counter):
    assert counter.query(NUMBER, code="SUMM", order="?", limit=1, cursor="ignored").lines == [
        "G|1|fee=-1",
        "P|2|fee=0.30",
        "V|3|fee=9007199254740993.01|fee.not_a_number=2|seconds=1653",
    ]
    assert counter.query(NUMBER, code="SUMM", kind="P", **APRIL).lines == ["P|2|fee=0.30"]
    assert counter.query(PBX, code="SUMM").lines == ["out|3|fee=3.75|fee.not_a_number=1"]
    assert counter.query("10086", code="SUMM").lines == []


def test_measures_apply_to_old_records_and_a_lost_layout_is_reported(site):
    site.configure(layouts=LAYOUTS)
    site.load("a.csv", ["caller,start,kind,fee,tax", f"{PBX},2017-04-18 09:00:00,a|b,1,0.06"])
    site.configure(layouts=[{**LAYOUTS[0], "measures": {"tax": "tax"}}])
    assert site.query(PBX, "--totals") == [r"a\x7cb|1|tax=0.06"]
    site.configure(layouts=LAYOUTS[1:])
    result = site.run("query", PBX, "--totals")
    assert result.stdout == "a\\x7cb|1|unknown_layout=1\n" and "not in a sum" in result.stderr


def test_a_column_code_picks_and_masks_by_type(counter):
    assert counter.pages(NUMBER, 2, column="MS", **APRIL)[1:3] == [
        "P|139****0412|****",
        "V|P11|PW|||139****0412|20170418|090002|551|9007199254740993.01|5|$",
    ]


def test_a_field_count_keeps_shifted_fields_of_old_records_hidden(site):
    shifted = boss_line(when="20170501000000", note="stray|13812345678")
    site.load("a.cdr", [boss_line(note="13812345678"), shifted])
    site.configure(
        layouts=[{"name": "boss", "field_count": 11}],
        column_codes={"MS": {"fields": "all", "mask": [10]}},
    )
    site.start()
    with Connection(site.port) as link:
        assert link.query(NUMBER, column="MS", **APRIL).lines == [boss_line(note="138****5678")]
        for code in ("QURY", "SUMM"):
            reply = link.query(NUMBER, column="MS", code=code)
            assert reply.error == "E403" and "field_count" in reply.message and not reply.lines
        assert shifted in link.query(NUMBER).lines


def test_masks_follow_each_files_header(counter):
    assert counter.query(PBX, column="PB", **APRIL).lines == [
        'out,138****5678,"Li, ""L"""',
        "out,138****4321,王",
    ]


@pytest.mark.parametrize("code", ["QURY", "SUMM"])
@pytest.mark.parametrize(("number", "column"), [(NUMBER, "MS"), (PBX, "MS"), (PBX, "PB")])
def test_a_record_without_a_mapping_is_refused(counter, number, column, code):
    reply = counter.query(number, column=column, code=code)
    assert reply.error == "E403" and "no mapping" in reply.message


def test_hidden_fields_leak_through_no_total_filter_or_cursor(counter):
    assert counter.query(NUMBER, column="MS", code="SUMM", kind="P").lines == ["P|2"]
    assert counter.query(NUMBER, column="NT", code="SUMM", start="20170501000000").lines == [
        "*|1|fee=-1"
    ]
    refusals = [counter.query(NUMBER, column="NT", kind=kind) for kind in ("P", "absent")]
    assert refusals[0].error == "E403" and refusals[0] == refusals[1]
    cursor = counter.query(NUMBER, column="MS", limit=1).cursor
    assert counter.query(NUMBER, cursor=cursor).error == "E400"


def test_nothing_is_served_before_auth_and_the_third_failure_closes(served):
    with Connection(served.port) as link:
        assert not link.ping().error
        assert link.query(NUMBER).error == link.query(NUMBER, code="SUMM").error == "E401"
        unknown = link.authenticate("nobody", served.secrets["counter"])
        assert not link.authenticate("counter", served.secrets["counter"]).error
        assert link.authenticate("counter", served.secrets["portal"]) == unknown
        assert link.query(NUMBER).error == unknown.error == "E401"
        stored_hash = served.settings["clients"][0]["secret_hash"].removeprefix("sha256:")
        assert link.authenticate("counter", stored_hash).error == "E401"
        assert link.reader.read() == b""


def test_a_client_is_held_to_its_codes_and_months(served):
    with signed_in(served, "portal") as link:
        assert link.query(RECENT).error == "E403"
        assert link.query(RECENT, column="ZZ").error == "E404"
        assert len(link.query(RECENT, column="MS").lines) == 1
        assert link.query(RECENT, column="MS", code="SUMM").lines == ["P|1"]
        for bound in ("start", "end"):
            assert link.query(RECENT, column="MS", **{bound: "20170430000000"}).error == "E403"


def test_a_client_is_held_to_its_networks(served):
    with Connection(served.port) as link:
        assert link.authenticate("elsewhere", served.secrets["elsewhere"]).error == "E403"
        assert link.query(NUMBER).error == "E401"


def test_a_rate_holds_across_connections_and_hurts_no_other_client(served, counter):
    with signed_in(served, "slow") as one, signed_in(served, "slow") as other:
        errors = [link.query(NUMBER).error for link in [one, other] * 50]
        assert errors[:2] == ["", ""] and errors.count("E429") > 50
        assert not counter.query(NUMBER).error
        wait_until(lambda: not one.query(NUMBER).error)


def test_a_reload_revokes_a_secret_on_open_connections(site):
    site.secrets = add_clients(site, counter={})
    site.start()
    with signed_in(site, "counter") as link:
        site.secrets = add_clients(site, counter={})
        site.server.send_signal(signal.SIGHUP)
        wait_until(lambda: link.query(NUMBER).error == "E401")
    signed_in(site, "counter").__exit__()


def test_an_address_outside_the_allowed_networks_is_refused(site):
    site.configure(server={"allow_networks": ["127.0.0.2"]})
    site.start()
    with Connection(site.port) as link:
        assert link.query(NUMBER).error == "E403"
        assert link.reader.read() == b""
    with socket.create_connection(("127.0.0.1", site.port), 60, ("127.0.0.2", 0)) as allowed:
        allowed.sendall(query_frame(NUMBER))
        assert allowed.recv(6) == b"DCDONE"


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"server": {"listen": "0.0.0.0:7420"}}, "server.allow_networks"),
        ({"server": {"listen": "[::]:7420"}}, "server.allow_networks"),
        ({"server": {"allow_networks": ["10.0.0.0/33"]}}, "not a network"),
        ({"server": {"tls": {"key": "a.pem"}}}, "both"),
        ({"clients": [{"name": "a", "secret_hash": "plain"}]}, "cdrstore secret"),
        ({"clients": [{"name": "a", "column_codes": ["XX"]}]}, "'XX'"),
        ({"column_codes": {"DC": {"fields": [1]}}}, "other than DC"),
        ({"column_codes": {"MS": {"layout": "gone", "fields": [1]}}}, "no layout"),
        ({"column_codes": {"MS": {"fields": "all", "mask": ["caled"]}}}, "not a name"),
        ({"column_codes": {"MS": {"fields": [17], "mask": [18]}}}, "not among"),
        ({"column_codes": {"MS": {"fields": "all", "mask": ["time"]}}}, "give away"),
        (
            {
                "layouts": LAYOUTS,
                "column_codes": {"PB": {"layout": "pbx", "fields": "all", "mask": [4]}},
            },
            "must go by name",
        ),
    ],
)
def test_settings_that_would_leak_are_refused(site, settings, problem):
    site.configure(**settings)
    assert problem in site.run("check-config", expect=2).stderr


def make_certificate(site, name):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    command += " -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    command += f" -keyout {name}.key -out {name}.pem"
    subprocess.run(command.split(), cwd=site.folder, check=True, capture_output=True)
    site.configure(server={"tls": {"certificate": f"{name}.pem", "key": f"{name}.key"}})
    return ssl.create_default_context(cafile=site.folder / f"{name}.pem")


def test_tls_carries_the_protocol_and_is_verified(site):
    make_certificate(site, "other")
    trust = make_certificate(site, "ours")
    site.configure(server={"frame_timeout": "2s"})
    secret = add_clients(site, counter={})["counter"]
    lines = [boss_line(note=f"{i:0200}") for i in range(20000)]
    site.load("a.cdr", lines)
    site.start()
    with Connection(site.port) as silent, Connection(site.port, trust) as link:
        assert not link.authenticate("counter", secret).error
        link.socket.sendall(query_frame(NUMBER) + query_frame(NUMBER, limit=1) * 100 + b"DCPI")
        assert sorted(link.reply().lines) == lines
        assert all(len(link.reply().lines) == 1 for _ in range(100))
        assert link.reply().error == "E413"
        assert silent.reader.read() == b""
    with Connection(site.port) as plain, pytest.raises(ConnectionError):
        plain.ping()

    def ask(host, authority, expect):
        options = ["--server", f"{host}:{site.port}", "--ca", authority, "--client", "counter"]
        environment = {**os.environ, "CDRSTORE_SECRET": secret}
        return site.run("query", NUMBER, *options, expect=expect, env=environment)

    assert sorted(ask("localhost", "ours.pem", 0).stdout.splitlines()) == lines
    assert "not trusted" in ask("localhost", "other.pem", 1).stderr
    assert "mismatch" in ask("127.0.0.1", "ours.pem", 1).stderr


def test_a_key_of_another_certificate_stops_the_start(site):
    make_certificate(site, "other")
    make_certificate(site, "ours")
    site.configure(server={"tls": {"key": "other.key"}})
    assert "other.key" in site.run("serve", expect=2, timeout=60).stderr
