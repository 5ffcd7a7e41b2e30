"""The commands that come with HBase, and the others on it."""

import uuid

import pytest
from gateway import count_rows, create_table

from harness import Site, boss_line, free_port


@pytest.mark.parametrize(
    ("strategy", "middle"), [("reverse", "50000000"), ("hash", "80000000"), ("salt", "\\x80\\x00")]
)
def test_regions_shows_an_even_spread(new_site, strategy, middle):
    site = new_site(key_strategy=strategy, regions=4)
    site.load("a.cdr", [boss_line(str(13900000000 + i)) for i in range(2000)])
    result = site.run("regions")
    rows = [line.split() for line in result.stdout.splitlines()[1:]]
    assert len(rows) == 4 and rows[2][1].startswith(middle)
    counts = [int(row[3]) for row in rows]
    assert sum(counts) == 2000 and min(counts) > 400
    assert "10 to 50 GB" in result.stderr and "50 to 100" in result.stderr
    assert "uneven" not in result.stderr


def test_regions_warns_of_a_hot_region(new_site):
    site = new_site(regions=4)
    site.load("a.cdr", [boss_line(note=i) for i in range(10)])
    assert "sdetail_201704 is uneven" in site.run("regions", "--month", "201704").stderr


def test_replace_verify_and_clean_up(new_site, gateway):
    site = new_site()
    site.load("old.cdr", [boss_line(note="old"), boss_line(note="same")])
    new = [boss_line(note="same")]
    site.run("replace", site.files()[0]["id"], "--with", site.write("new.cdr", new))
    assert site.query() == new
    assert count_rows(gateway, site.table()) == 2
    site.run("pack")
    assert count_rows(gateway, site.table()) == 1
    site.run("verify")
    assert "snapshots" in site.run("backup", "copy", expect=2).stderr


def test_migrates_to_hbase_while_serving_and_back(new_site, tmp_path):
    target = new_site()
    with Site(tmp_path / "source") as source, Site(tmp_path / "back") as back:
        source.run("generate", "in", "--records=6000", "--files=3", "--months=2")
        source.run("load", "in")
        source.run("withdraw", source.files()[1]["id"])
        source.start()
        source.run("migrate", "--to", target.config)
        target.run("migrate", "--to", back.config)
        assert "in use" in source.run("migrate", "--to", source.config, expect=2).stderr
        expected = source.query("13900000003")
        assert expected
        for copy in (target, back):
            assert copy.files() == source.files()
            assert copy.query("13900000003") == expected
            copy.run("verify")


def test_imports_an_existing_table_whatever_its_keys(gateway, tmp_path):
    lines = [boss_line(note=i) for i in range(2500)]
    cells = {uuid.UUID(int=i << 100).bytes: line.encode() for i, line in enumerate(lines)}
    cells[b"with an end"] = f"{lines[0]}\r\n".encode()
    cells[b"two\xfflines"] = f"{boss_line(note='x')}\n{boss_line(note='y')}".encode()
    cells[b"bad"] = b"not a record"
    table = f"old{uuid.uuid4().hex}"
    create_table(gateway, table, cells)

    site = Site(tmp_path)
    result = site.run("import-hbase", table, "--gateway", gateway, expect=3)
    assert "two\\xFFlines" in result.stderr
    assert "2500 stored, 1 rejected, 1 left out" in result.stderr
    site.run("import-hbase", table, "--gateway", gateway, expect=3)
    assert [entry["state"] for entry in site.files()] == ["loaded", "repeat"]
    assert sorted(site.query()) == sorted(lines)
    assert count_rows(gateway, table) == len(cells)
    assert "no table" in site.run("import-hbase", "none", "--gateway", gateway, expect=2).stderr


def test_a_stores_own_table_is_not_imported(new_site):
    site = new_site()
    site.load("a.cdr", [boss_line()])
    assert "migrate" in site.run("import-hbase", site.table(), expect=2).stderr


def test_sql_needs_no_hbase_and_keeps_names_as_names(new_site):
    site = new_site(gateways=[f"127.0.0.1:{free_port()}"])
    fields = ["who", "when", 'a"b`; drop']
    site.configure(layouts=[{"name": "x", "subscriber": 1, "time": [2], "fields": fields}])
    assert ' AS "a_b___drop"' in site.run("sql", "phoenix", "201704").stdout
    assert " AS `a_b___drop`" in site.run("sql", "hive", "201704").stdout
    site.run("sql", "oracle", "201704", expect=2)
    site.run("sql", "hive", "April", expect=2)
