"""An HBase of a test's own, run by tools/hbase."""

import os
import subprocess

from harness import ROOT


class LocalHbase:
    def __init__(self, folder, *options):
        self.folder = folder
        self.options = options
        self.gateways = []

    def __enter__(self):
        try:
            self.gateways = self.start("--port", "any", *self.options).split()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        # Its data is thrown away, so it need not stop in good order.
        self.run("kill", *self.run("status").split()[::2])

    def run(self, *arguments, **options):
        return subprocess.run(
            [ROOT / "tools/hbase", *arguments],
            env=os.environ | {"HBASE_DIR": str(self.folder)},
            stdout=subprocess.PIPE,
            text=True,
            check=True,
            **options,
        ).stdout

    def start(self, *arguments):
        return self.run("start", "--light", "--heap", "1g", *arguments)

    def active_master(self):
        logs = self.folder.glob("logs/master?.log")
        (log,) = (log for log in logs if "completed initialization" in log.read_text())
        return log.stem

    def region_server_at(self, address):
        first_port = int(self.gateways[0].split(":")[1])
        return {5: "region0", 6: "region1"}[int(address.split(":")[1]) - first_port]
