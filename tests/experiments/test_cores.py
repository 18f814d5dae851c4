"""Games shared out among forked workers give what one process gives."""

import io
import itertools
import os
import pickle
import sys

import pytest

from langgame.embedded import in_memory
from langgame.errors import InputError, UnavailableError
from langgame.experiments import each_game, forking
from langgame.experiments.each_game import for_each_game, usual_jobs
from langgame.experiments.forking import forkable_cores, forked_map
from langgame.experiments.verify import Verdict, verdict_on
from langgame.experiments.workers import ordered_map
from langgame.learning import own
from langgame.sources.logged import stored_streams
from langgame.sources.reading import read_parts
from tests.games import play, spoken_turns, study_log

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux"),
    pytest.mark.filterwarnings("ignore:This process .* is multi-threaded"),
]


def with_pid(item):
    return item, os.getpid()


def test_many_turns_go_to_workers_and_come_back_in_order():
    items, pids = zip(*forked_map(with_pid, range(200), lambda _: 30, 2), strict=True)
    assert items == tuple(range(200))
    assert pids[0] == os.getpid() != pids[-1]


@pytest.mark.parametrize(("games", "turns"), [(0, 1), (10, 70), (1, 100_000)])
def test_few_turns_or_one_game_start_no_worker(games, turns):
    found = list(forked_map(with_pid, range(games), lambda _: turns, 2))
    assert found == [(game, os.getpid()) for game in range(games)]


def test_only_a_few_games_are_read_ahead():
    endless = itertools.count()
    results = forked_map(with_pid, endless, lambda _: 100, 2)
    assert len(list(itertools.islice(results, 300))) == 300
    results.close()
    assert next(endless) < 320


@pytest.mark.parametrize("forks", [True, False])
def test_a_fault_in_reading_comes_after_the_games_before_it(forks):
    def items():
        yield from range(99)
        raise InputError("line 100")

    found = []
    with pytest.raises(InputError, match="line 100"):
        found.extend(forked_map(str, items(), lambda _: 30, 2) if forks else ordered_map(str, items(), 2))
    assert len(found) == 99


def test_a_worker_writes_to_the_terminal_and_not_through_a_progress_bar(capfd, monkeypatch):
    monkeypatch.setattr(sys, "stderr", io.StringIO())  # as a bar replaces it, with a stream that has a lock
    list(forked_map(lambda item: item == 50 and sys.stderr.write("wait\n"), range(99), lambda _: 100, 2))
    assert capfd.readouterr().err == "wait\n"


def test_a_worker_that_dies_is_reported():
    with pytest.raises(UnavailableError, match="worker process died"):
        list(forked_map(lambda item: item == 50 and os._exit(1), range(99), lambda _: 100, 2))


def test_a_process_that_is_confined_to_one_core_uses_one():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert forkable_cores() == 1
    finally:
        os.sched_setaffinity(0, allowed)


def test_the_encoder_and_a_researchers_own_code_are_not_forked(monkeypatch):
    monkeypatch.setattr(own, "OWN", {})
    assert (usual_jobs(["align", "full"]), usual_jobs(["semantic"])) == (None, 1)
    own.OWN["mine"] = object
    assert usual_jobs([]) == 1


def test_a_researchers_own_world_is_not_forked(monkeypatch):
    monkeypatch.setattr(own, "OWN", {})
    monkeypatch.setattr(each_game, "own_worlds", lambda: {"mine": object()})
    assert usual_jobs(["full"]) == 1


@pytest.fixture
def forked(monkeypatch):
    """Even a few short games go to two workers."""
    monkeypatch.setattr(each_game, "forkable_cores", lambda: 2)
    for limit in ("_FEWEST_TURNS", "_BATCH_TURNS", "_WARMING_TURNS"):
        monkeypatch.setattr(forking, limit, 0)


@pytest.mark.usefixtures("forked")
def test_warnings_results_and_the_first_fault_come_as_from_one_process(tmp_path):
    for name in "abcde":
        (tmp_path / f"{name}.lisp").write_text(study_log(spoken_turns(3)) + "\n(example)")
    (tmp_path / "d.lisp").write_text("(example)")

    def heard(jobs):
        said = []
        with pytest.raises(InputError, match=r"d\.lisp: none of its examples"):
            said.extend(for_each_game(lambda game, _: game.player, read_parts([tmp_path]), jobs, said.append))
        return said

    assert heard(None) == heard(1)
    assert heard(None)[1::2] == ["a", "b", "c"]


@pytest.mark.usefixtures("forked")
def test_workers_verify_a_stores_games(tmp_path):
    with in_memory(tmp_path) as client:
        for seed in range(3):
            play(client.start(world="blocks", own_states=True), spoken_turns(4, seed))
            game = client.start([f"lamp {number}" for number in range(500)])
            game.say("licht")
            game.choose("lamp 7")
    verdict = Verdict()
    for found in for_each_game(verdict_on, read_parts([tmp_path]), None, pytest.fail):
        verdict.add(found)
    assert verdict == Verdict(same=15)
    sent = [pickle.loads(pickle.dumps(part)) for part in read_parts([tmp_path])]
    shared = [change for part in sent for change in part.referred.values()]
    assert (len(shared), len(set(map(id, shared)))) == (3, 1)


def test_a_store_that_is_read_in_part_closes_quietly(tmp_path, caplog):
    with in_memory(tmp_path) as client:
        for _ in range(2):
            client.start(learner="full")
    streams = stored_streams(tmp_path)
    next(streams)
    streams.close()
    assert caplog.text == ""


def test_verdicts_add_up_and_keep_the_first_fault():
    verdict = Verdict()
    for later in (Verdict(1, 2, 3), Verdict(1, 1, 1, 1, "first"), Verdict(faults=2, first_fault="second")):
        verdict.add(later)
    assert verdict == Verdict(2, 3, 4, 3, "first")
