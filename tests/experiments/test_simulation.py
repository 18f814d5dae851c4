import weakref
from itertools import islice
from statistics import fmean

import pytest

from langgame.errors import InputError
from langgame.experiments.replay import Plan, replay_games
from langgame.experiments.scores import score
from langgame.experiments.simulation import Dials, Player, simulated_games
from langgame.sources.reading import read_records
from langgame.worlds.blocks import curriculum
from tests.needs import langgame


def accuracy(**dials):
    results = replay_games(simulated_games(8, dials=Dials(**dials)), Plan(["full"]))
    return fmean(score(game).accuracy for (game,) in results)


@pytest.mark.parametrize(
    ("dial", "values"), [("synonyms", (1, 2, 4)), ("compositionality", (1, 0.5, 0)), ("noise", (0, 0.2, 0.5))]
)
def test_accuracy_falls_as_the_language_gets_harder(dial, values):
    easy, middle, hard = (accuracy(**{dial: value}) for value in values)
    assert easy > middle + 2 > hard + 4


def test_free_order_moves_words_and_keeps_them():
    fixed, free = ([t.utterance for t in Player(Dials(free_order=share)).turns(50)] for share in (0, 1))
    assert fixed != free
    assert [sorted(text.split()) for text in fixed] == [sorted(text.split()) for text in free]


@pytest.mark.parametrize("number", range(1, 4))
def test_a_player_reaches_every_goal(number):
    player = Player(number=number)
    for start, goal in map(player.task, range(curriculum.TASKS)):
        turns = list(player.solve(start, goal))
        assert [turn.state for turn in turns] + [goal] == [start] + [turn.outcome for turn in turns]


def test_a_dial_out_of_range_is_named():
    with pytest.raises(InputError, match="noise is nan"):
        Dials(noise=float("nan"))


def test_the_same_seed_writes_the_same_log_marked_as_simulated(tmp_path):
    for name in ("a.jsonl", "b.jsonl"):
        langgame("simulate", "--players", 2, "--turns", 9, "--noise", 0.2, "-o", tmp_path / name)
    assert (tmp_path / "a.jsonl").read_bytes() == (tmp_path / "b.jsonl").read_bytes()
    records = read_records([tmp_path / "a.jsonl"], print)
    assert [(record.simulated, len(record.turns)) for record in records] == [(True, 9)] * 2


def test_games_through_the_api_are_those_played_offline(server):
    langgame("simulate", "--via", server.address, "--players", 2, "--seed", 77, "--learner", "full")
    live = {r.player: r for r in read_records([server.source], print) if r.player.startswith("sim-77-")}
    for offline in simulated_games(2, seed=77):
        record = live[offline.player]
        assert record.simulated
        assert [turn[1:4] for turn in record.turns] == [turn[1:4] for turn in offline.turns]
        assert [turn.rank for turn in record.turns] == next(replay_games([offline], Plan(["full"])))[0].ranks


def test_replay_takes_games_as_it_needs_them_and_keeps_none():
    alive = []

    def endless():
        for record in simulated_games(10**9, turns=5):
            alive.append(weakref.ref(record))
            yield record

    results = replay_games(endless(), Plan(["full+prag"]))
    assert len(list(islice(results, 50))) == len(alive) == 50
    assert sum(record() is not None for record in alive) == 1
