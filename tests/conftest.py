import signal

import pytest
from hypothesis import settings

from langgame.embedded import in_memory
from langgame.log.location import open_counts, open_log
from langgame.sources.reading import read_records
from tests.needs import SHARED, lacking
from tests.system import Redis, System

pytest_plugins = ["tests.selection"]

# A job that a script starts in the background ignores Ctrl-C, and so would the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout."""
    if not (SHARED / "shrdlurn").is_dir():
        lacking("the real data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def players(shared):
    """The study's 99 games."""
    return list(read_records([shared / "shrdlurn" / "players"], lambda _: None))


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A running system on SQLite, for tests that leave it undisturbed."""
    with System(tmp_path_factory.mktemp("server")) as system:
        yield system


@pytest.fixture
def memory():
    """A client with no server."""
    with in_memory() as client:
        yield client


@pytest.fixture(scope="module")
def client():
    """A client with no server, which the tests of one file share."""
    with in_memory() as shared_client:
        yield shared_client


@pytest.fixture(params=["sqlite", "redis"])
def place(request, tmp_path):
    """An empty store of each kind."""
    if request.param == "sqlite":
        yield tmp_path / "data"
    else:
        with Redis(tmp_path / "redis") as redis:
            yield redis.url


@pytest.fixture
async def log(place):
    async with open_log(place) as opened:
        yield opened


@pytest.fixture
async def counts(place):
    async with open_counts(place) as opened:
        yield opened
