"""Uses the first release, and leaves what it stored in the current folder: `use_release.py REDIS_URL`.

The release's own Python runs this, so `langgame` and `tests` here are the release's.
`notes.json` says how the release itself saw what it stored.
"""

import json
import sys
from pathlib import Path

from google.protobuf.json_format import MessageToDict

from langgame.categories import models, saved
from langgame.client import intent
from tests.categories.test_service import Caller, lessons
from tests.categories.texts import toy, toy_lines
from tests.games import play, spoken_turns, study_log
from tests.needs import langgame
from tests.participants import STUDY_FILE, finish, join
from tests.system import System

ACTIONS = {
    f"{verb} {device}": intent(verb, {"device": device})
    for verb in ("on", "off")
    for device in ("lamp", "fan", "radio")
}
PICKS = [("valo päälle", "on lamp"), ("valo pois", "off lamp"), ("tuuletin päälle", "on fan")]
SWEEP = 'folds = 2\n[[learners]]\nname = "full"\neta = [0.1, 0.2]\n'


def play_blocks(client, learner):
    """It ends with an undone turn, and then a list that awaits a choice."""
    game = client.start(learner=learner, own_states=True, free_play=True)
    turns = spoken_turns(7)
    play(game, turns[:6])
    game.undo()
    game.say(turns[6].utterance, state=turns[6].state)
    return game


def play_own_actions(client):
    game = client.start(ACTIONS, key="user 42")
    for typed, picked in [*PICKS, ("valo pois", "on radio")]:
        game.say(typed)
        game.choose(picked)
    game.undo()
    game.change_actions(add={"open garage": intent("open", {"device": "garage"})}, remove=["off radio"])
    game.teach({"sesam": "open garage"})
    return game


def use_server(name, redis=None):
    arguments = ("--study", STUDY_FILE, "--weights", "weights.npz")
    with System(Path(name).resolve(), *arguments, redis=redis) as system, system.client() as client:
        games = {learner: play_blocks(client, learner) for learner in ("full+prag", "align", "community")}
        games["own"] = play_own_actions(client)
        games["finished"] = finish(join(system, client, "id-finished"), "zqstaying weg")
        games["halfway"] = join(system, client, "id-halfway")
        games["halfway"].say("weg")
        games["halfway"].choose(games["halfway"].view.task.goal)
        erased = finish(join(system, client, "id-erased"), "zqerased weg")
        langgame("export", *system.store, "-o", f"{name}-before-erasure.jsonl")
        langgame("erase", "id-erased", *system.store)

        categories = Caller(system)
        categories.create("toy", kind="fine")
        categories.learn(lessons("toy", toy_lines(100)))
        notes = {
            "games": {
                key: {"token": game.token, "view": MessageToDict(game.get())} for key, game in games.items()
            },
            "erased": erased.id,
            "categories": MessageToDict(categories("ListCategories", model="toy")),
        }
    langgame("export", *system.store, "-o", f"{name}.jsonl")
    return notes


def save_model(kind):
    model = models.create(kind)
    model.learn(toy(100))
    saved.save(model, Path(f"{kind}.npz"))
    return model.label(toy(10, 1)).tolist()


def main(redis):
    Path("players").mkdir()
    for number in range(3):
        Path(f"players/p{number}.lisp").write_text(study_log(spoken_turns(8, number)))
    langgame("fit", "players", "-o", "weights.npz")
    Path("sweep.toml").write_text(SWEEP)
    langgame("sweep", "sweep.toml", "players", "-o", "sweep.html", "--jobs", 1)
    notes = {
        "labels": {kind: save_model(kind) for kind in ("fine", "coarse", "delta-h")},
        "sqlite": use_server("sqlite"),
        "redis": use_server("redis", redis),
    }
    Path("notes.json").write_text(json.dumps(notes))


if __name__ == "__main__":
    main(sys.argv[1])
