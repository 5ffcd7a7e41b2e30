import pytest

from harness import Site


@pytest.fixture
def site(tmp_path):
    """An installation of its own, with its server stopped at the end."""
    with Site(tmp_path) as made:
        yield made
