import os

import pytest
from hypothesis import settings

from tests.needs import SHARED, lacking

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout."""
    if not (SHARED / "shrdlurn").is_dir():
        lacking("the real data in ../shared")
    return SHARED
