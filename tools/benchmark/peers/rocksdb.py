"""Plain RocksDB with a row a record, in process. See rocksdb_rows.cc."""

from ..program_peer import ProgramPeer
from ..system import BUILD, disk_bytes, run, setup


class Rocksdb(ProgramPeer):
    @staticmethod
    def install() -> None:
        setup("configure; compile rocksdb_rows")

    def ask(self, *words: object) -> str:
        return run(BUILD / "tools/benchmark/rocksdb_rows", self.folder, *words)

    def disk_bytes(self) -> int:
        return disk_bytes(self.folder)
