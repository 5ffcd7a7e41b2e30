"""The console in a real browser, and what keeps others out of it."""

import csv
import functools
import http.server
import threading

import pytest

from admin import api, audit_trail, fetch
from browser import Browser
from harness import NUMBER, boss_line, wait_until

LAYOUT = {
    "name": "boss",
    "files": "*",
    "terminator": "$",
    "subscriber": 6,
    "time": [7, 8],
    "type": 1,
    "measures": {"fee": 11},
    "sequence": {"pattern": r"(?P<stream>[a-z]+)_(?P<number>\d+)"},
}
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    made = Browser(tmp_path_factory.mktemp("browser"))
    yield made
    made.close()


def add_client(site, **rules):
    made = dict(line.split(": ") for line in site.run("secret").stdout.splitlines())
    site.configure(clients=[{"name": "desk", "secret_hash": made["secret_hash"], **rules}])
    return made["secret"]


def open_console(browser, site, page):
    browser.open("about:blank")
    browser.errors()
    browser.open(f"http://127.0.0.1:{site.admin_port}/#{page}")


def test_overview_and_ledger_in_both_languages(site, browser):
    site.configure(layouts=[LAYOUT])
    site.load("msc_001", [boss_line(), boss_line(when="20170419000000", kind="<b>")])
    site.load("msc_004", [boss_line(note=2), "not a record"], expect=3)
    site.load(MARKUP, [boss_line(note=3)])
    site.start()
    open_console(browser, site, "overview")
    bars = wait_until(lambda: browser.texts("#days-chart .bar"))
    assert bars == ["18 · P · 3", "19 · <b> · 1"]
    assert browser.texts("#figures strong")[0] == "4"
    assert browser.texts("#figures strong")[3:] == ["0", "1", "2"]
    assert browser.texts("#months td")[:2] == ["2017-04", "4"]
    assert browser.texts("#health") == ["Billing is flowing"]

    browser.click("a[href='#ledger']")
    (reason,) = site.files()[1]["reasons"]
    assert wait_until(lambda: browser.texts("#rejects td")) == [
        "msc_004",
        "loaded",
        f"1 × {reason}",
    ]
    assert browser.texts("#files td:nth-child(2)") == [MARKUP, "msc_004", "msc_001"]
    assert browser.texts("#gaps td") == ["boss msc", "2–3", "2", "msc_001"]
    browser.type("#file-name", "_001")
    wait_until(lambda: browser.texts("#files td:nth-child(2)") == ["msc_001"])

    browser.click("#language")
    wait_until(lambda: browser.texts("#files .pill") == ["已入库"])
    assert browser.texts("nav a") == ["概览", "文件台账", "详单查询"]
    assert browser.errors() == []
    loaded = browser.script("return performance.getEntriesByType('resource').map(e => e.name)")
    assert {url.split("/")[2] for url in loaded} == {f"127.0.0.1:{site.admin_port}"}

    site.stop()
    wait_until(lambda: browser.texts("#health") == ["故障"])


def test_lookup_logs_in_pages_totals_and_downloads(site, browser):
    site.configure(layouts=[LAYOUT])
    secret = add_client(site)
    notes = [MARKUP, "=1+1", *map(str, range(118))]
    site.load(
        "a",
        [
            boss_line(when=f"2017041809{i // 60:02}{i % 60:02}", note=note)
            for i, note in enumerate(notes)
        ],
    )
    site.start()
    open_console(browser, site, "lookup")
    browser.type("[name=subscriber]", "+86" + NUMBER)
    browser.click("#search")
    wait_until(lambda: "authenticate" in browser.texts("#lookup-error")[0])

    browser.type("[name=client]", "desk")
    browser.type("[name=secret]", secret)
    browser.type("[name=operator]", "小王")
    browser.click("#search")
    assert wait_until(lambda: browser.texts("#totals td")) == ["P", "120", "600"]
    shown = []
    for button, label in [("", "1–50"), ("next", "51–100"), ("next", "101–120")]:
        if button:
            browser.click(f"#records-{button}")
        wait_until(lambda label=label: browser.texts("#records-range") == [label])
        column = browser.texts("#records th").index("10") + 1
        shown += browser.texts(f"#records td:nth-child({column})")
    assert shown == notes
    browser.click("#records-previous")
    wait_until(lambda: browser.texts("#records-range") == ["51–100"])

    browser.click("#download")
    saved = wait_until(lambda: next(browser.downloads.glob("*.csv"), None)).read_text()
    assert saved == site.run("query", NUMBER, "--format", "csv").stdout
    assert [row["10"] for row in csv.DictReader(saved.splitlines())][:2] == [MARKUP, "'=1+1"]
    trail = [line for line in audit_trail(site) if line.get("operator") == "小王"]
    assert {(line["via"], line["client"], line["subscriber"]) for line in trail} == {
        ("console", "desk", NUMBER)
    }
    assert 120 in [line.get("records") for line in trail]
    assert secret not in site.log.read_text() + str(audit_trail(site))


def test_another_page_cannot_drive_it(site, browser):
    site.load("a", [boss_line()])
    site.start()
    site.write("other/index.html", ["<title>other</title>"])
    handler = functools.partial(
        http.server.SimpleHTTPRequestHandler, directory=site.folder / "other"
    )
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        browser.open(f"http://127.0.0.1:{other.server_port}/")
        outcomes = browser.script(
            """const [url, body] = arguments;
            const tries = [{mode: "no-cors"}, {headers: {"Content-Type": "application/json"}}];
            return Promise.all(tries.map(more => fetch(url, {method: "POST", body, ...more})
              .then(reply => reply.text(), () => "")));""",
            f"http://127.0.0.1:{site.admin_port}/api/records",
            f'{{"subscriber": "{NUMBER}"}}',
        )
        other.shutdown()
    assert outcomes == ["", ""]
    assert audit_trail(site) == []


def test_requests_from_elsewhere_get_no_records(site):
    site.configure(admin={"hosts": ["cdr.example"]})
    site.load("a", [boss_line()])
    site.start()
    asked = {"subscriber": NUMBER}
    assert len(api(site, "records", asked)["records"]) == 1
    for headers in [
        {"Host": "rebound.example"},
        {"Host": "cdr.example"},
        {"X_Forwarded_For": "192.0.2.7"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "same-site"},
        {"Content_Type": "text/plain"},
    ]:
        for path in ["records", "totals", "csv"]:
            assert fetch(site, f"/api/{path}", asked, **headers)[0] == 403, headers
    assert fetch(site, "/api/status", Host="rebound.example")[0] == 403
    assert fetch(site, "/api/status", Host="cdr.example")[0] == 200
    assert fetch(site, "/metrics", Host="scraped.example")[0] == 200
    assert fetch(site, "/api/records", [1])[0] == 400
    assert fetch(site, "/api/records", {**asked, "from": "soon"})[0] == 400


def test_a_masked_view_stays_masked(site):
    site.configure(column_codes={"MS": [{"layout": "boss", "fields": [1, 10], "mask": [10]}]})
    login = {"client": "desk", "secret": add_client(site, column_codes=["MS"])}
    site.load("a", [boss_line(note="13812345678")])
    site.start()
    asked = {"subscriber": NUMBER, **login}
    for path in ["/api/records", "/api/csv"]:
        assert fetch(site, path, asked)[0] == 403
        assert fetch(site, path, {**asked, "column": "MS", "secret": "wrong"})[0] == 401
        status, text = fetch(site, path, {**asked, "column": "MS"})
        assert status == 200 and "138****5678" in text and "13812345678" not in text
