"""Installations whose store is on HBase."""

import os
import uuid

from harness import Site


class HbaseSite(Site):
    def __init__(self, folder, gateways, **hbase):
        super().__init__(folder)
        self.namespace = hbase.pop("namespace", f"test{uuid.uuid4().hex}")
        defaults = {"gateways": gateways, "regions": 2, "read_timeout": "1m"}
        hbase = defaults | hbase | {"namespace": self.namespace}
        self.configure(storage={"engine": "hbase", "hbase": hbase})

    def table(self, month=201704):
        return f"{self.namespace}:sdetail_{month}"

    def share_folders_of(self, other):
        self.drop, self.archive, self.rejects = other.drop, other.archive, other.rejects
        folders = {"directory": self.drop, "archive": self.archive, "rejects": self.rejects}
        self.configure(ingest={key: str(path) for key, path in folders.items()})

    def deliver(self, name, lines):
        """Moves a finished file into the drop directory."""
        self.write(f"outgoing/{name}", lines).rename(self.drop / name)

    def waiting(self):
        """The files that are in the drop directory or in a claim."""
        return [name for _, _, names in os.walk(self.drop) for name in names if ".cdr" in name]
