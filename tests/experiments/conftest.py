import pytest

from langgame.learning import own
from langgame.learning.table import LEARNERS


@pytest.fixture(autouse=True)
def built_in_learners_only():
    """A learner that one test registers is unknown to the next."""
    yield
    for name in own.OWN:
        del LEARNERS[name]
    own.OWN.clear()
