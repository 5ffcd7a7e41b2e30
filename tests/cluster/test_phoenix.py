from pathlib import Path

import pytest
from sql_scenario import CSV_ROWS, awkward_csv, our_counts, overlapping_files, withdraw_second


def run_phoenix(hbase, script):
    """The rows of each query."""
    shell = Path(__file__).with_name("PhoenixShell.java")
    output = hbase.run("java", "-XX:TieredStopAtLevel=1", shell, input=script)
    return [[line.split("\t") for line in rows.splitlines()] for rows in output.split("\n\n")[:-1]]


def mapping(site):
    """Our statements, and their last as a table to select from."""
    script = site.run("sql", "phoenix", "201704").stdout
    return script, f"({script[script.index('SELECT') : script.rindex(' LIMIT')]})"


def test_counts_by_type_equal_ours(hbase, tmp_path):
    with overlapping_files(tmp_path, hbase, "reverse") as site:
        script, month = mapping(site)
        count = f'SELECT "type", COUNT(*) FROM {month} GROUP BY "type";\n'
        sample, counts = run_phoenix(hbase, f"{script}COMPACT {site.table()};\n{count}")
        assert len(sample) == 10
        for subscriber, _, kind, text, *_ in sample:
            assert text in site.query(subscriber, "--type", kind)
        assert sorted(counts) == our_counts(site)
        site.run("verify")

        withdraw_second(site)
        (counts,) = run_phoenix(hbase, count)
        assert sorted(counts) == our_counts(site)
        assert sum(int(count) for _, count in counts) == 2000
        site.run("verify")


@pytest.mark.parametrize("strategy", ["hash", "salt"])
def test_fields_have_their_names(hbase, tmp_path, strategy):
    with awkward_csv(tmp_path, hbase, strategy) as site:
        script, month = mapping(site)
        select = f'SELECT "cdr_subscriber", "cdr_time", "cdr_type", "note" FROM {month};\n'
        assert sorted(run_phoenix(hbase, script + select)[-1]) == CSV_ROWS
