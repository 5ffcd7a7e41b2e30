import pytest
from local_hbase import LocalHbase


@pytest.fixture(scope="session")
def hbase(tmp_path_factory):
    """Standalone, with Phoenix on its class path."""
    with LocalHbase(tmp_path_factory.mktemp("hbase"), "--phoenix") as running:
        yield running
