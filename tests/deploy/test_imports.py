"""Each service loads only the large libraries that it computes with."""

import time

from langgame.categories.server import FOLLOW_SECONDS
from tests.system import System

UNNEEDED = {
    "game": ["numba", "pydantic_core"],
    "web": ["numba", "pydantic_core", "numpy"],
    "categories": ["numba", "pydantic_core"],
    "parser": ["pydantic_core"],
    "pragmatics": ["pydantic_core"],
}


def loaded(process, packages):
    """Those of the packages whose machine code the process has mapped."""
    paths = [region.path for region in process.memory_maps()]
    return [package for package in packages if any(f"/{package}/" in path for path in paths)]


def test_play_loads_numba_only_where_the_learner_runs(tmp_path):
    with System(tmp_path) as system, system.client() as client:
        for game in (client.start(), client.start(["lamp on", "lamp off"])):
            game.rank("remove")
            game.choose(game.say("remove red").candidates[1])
            game.say("remove red")
            game.undo()
        time.sleep(FOLLOW_SECONDS + 1)
        found = {name: loaded(system.service(name), packages) for name, packages in UNNEEDED.items()}
        assert found == {name: [] for name in UNNEEDED}
        assert loaded(system.service("parser"), ["numba"]) == ["numba"]
