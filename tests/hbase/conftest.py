import contextlib
import os

import pytest
from gateway import Link
from hbase_site import HbaseSite


@pytest.fixture
def gateway():
    """The standalone HBase that tools/suites/hbase started."""
    return os.environ["CDRSTORE_TEST_HBASE"]


@pytest.fixture
def new_link(gateway):
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(contextlib.closing(Link(gateway)))


@pytest.fixture
def new_site(tmp_path, gateway):
    with contextlib.ExitStack() as stack:

        def make(name="site", gateways=(gateway,), **hbase):
            return stack.enter_context(HbaseSite(tmp_path / name, gateways, **hbase))

        yield make
