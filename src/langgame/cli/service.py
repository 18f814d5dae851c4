"""Running one service in this process.

The supervisor starts its children here and not through the command line, whose libraries take 10 MB in each.
"""

import pickle
import sys
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from langgame.cli.ending import ending_cleanly

if TYPE_CHECKING:
    from langgame.rpc.options import Options

SERVICES = {
    "game": "langgame.game.server:running",
    "parser": "langgame.parser.server:running",
    "pragmatics": "langgame.pragmatics.server:running",
    "categories": "langgame.categories.server:running",
    "web": "langgame.web.server:running",
}
_WITH_A_STORE = ("game", "pragmatics", "categories")


def load_own_learners(options: "Options") -> None:
    if options.own_learner:
        from langgame.learning import own

        own.load(options.own_learner)


def run_service(name: str, options: "Options", *, supervised: bool) -> None:
    from langgame.log.location import check_data_folder
    from langgame.rpc.serving import run

    load_own_learners(options)
    if supervised and not options.redis and name in _WITH_A_STORE:
        check_data_folder(options.data)  # the supervisor made it, so an empty log would hide a loss
    run(name, resolve_name(SERVICES[name]), options, supervised=supervised)


if __name__ == "__main__":
    with ending_cleanly():
        run_service(sys.argv[1], pickle.load(sys.stdin.buffer), supervised=True)
