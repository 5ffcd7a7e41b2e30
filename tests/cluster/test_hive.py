import os
import subprocess

import pytest
from sql_scenario import CSV_ROWS, awkward_csv, our_counts, overlapping_files, withdraw_second


def run_hive(hbase, site, script):
    """The rows of the script's query. The metastore lasts as long as the site."""
    folder = site.folder
    settings = {
        "datanucleus.schema.autoCreateAll": "true",
        "hive.metastore.schema.verification": "false",
        "hive.metastore.warehouse.dir": folder / "warehouse",
        "hive.exec.scratchdir": folder / "scratch",
        "hive.exec.submit.local.task.via.child": "false",
        "mapreduce.framework.name": "local",
        "hadoop.tmp.dir": folder / "hadoop",
        "mapreduce.jobtracker.staging.root.dir": folder / "staging",
    }
    jars = f"{hbase.folder}/conf:{hbase.run('classpath', 'hive').strip()}"
    command = [f"{os.environ['JAVA8_HOME']}/bin/java", "-XX:TieredStopAtLevel=1", "-cp", jars]
    command += [f"-Djava.io.tmpdir={folder}", "org.apache.hadoop.hive.cli.CliDriver"]
    command += [
        word for key, value in settings.items() for word in ("--hiveconf", f"{key}={value}")
    ]
    command += ["-f", site.write("script.sql", [script])]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-5000:]
    return sorted(line.split("\t") for line in result.stdout.splitlines())


def test_counts_by_type_equal_ours(hbase, tmp_path):
    with overlapping_files(tmp_path, hbase, "reverse") as site:
        script = site.run("sql", "hive", "201704").stdout
        count = f"SELECT type, COUNT(*) FROM {site.namespace}.sdetail_201704 GROUP BY type;"
        assert run_hive(hbase, site, script + count) == our_counts(site)
        withdraw_second(site)
        counts = run_hive(hbase, site, count)
        assert counts == our_counts(site)
        assert sum(int(count) for _, count in counts) == 2000


@pytest.mark.parametrize("strategy", ["hash", "salt"])
def test_fields_have_their_names(hbase, tmp_path, strategy):
    with awkward_csv(tmp_path, hbase, strategy) as site:
        script = site.run("sql", "hive", "201704").stdout
        script += "SELECT cdr_subscriber, cdr_time, cdr_type, note "
        script += f"FROM {site.namespace}.sdetail_201704;"
        assert run_hive(hbase, site, script) == CSV_ROWS
