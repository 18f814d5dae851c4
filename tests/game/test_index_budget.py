"""That the index for search as you type counts toward the budget of memory."""

from langgame.embedded import in_memory
from langgame.parser import models

NAMES = [f"open the door of room{number}" for number in range(300)]


def test_a_game_weighs_its_index_from_the_first_keystroke(monkeypatch):
    games = []
    consult = models._consult
    monkeypatch.setattr(
        models, "_consult", lambda held, game, *rest: (consult(held, game, *rest), games.append(game))
    )
    with in_memory() as client:
        game = client.start(NAMES)
        game.say("open")
        before = games[-1].world_bytes
        shared_before = sum(games[-1].shared.values())
        game.rank("op")
        added = games[-1].world_bytes - before
        assert added > sum(map(len, NAMES))
        assert sum(games[-1].shared.values()) - shared_before == added
        game.say("open")
        assert games[-1].world_bytes == before + added
