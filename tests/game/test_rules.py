import pytest

from langgame.errors import DeniedError, InputError, StateError
from langgame.learning.learner import Learner
from langgame.learning.table import DEFAULT_LEARNER, set_up
from tests.games import play, spoken_turns

TASKS = [("[[2],[1]]", "[[],[1]]"), ("[[0],[0]]", "[[0,3],[]]")]


def step(game, outcome):
    game.say("do it")
    return game.choose(outcome)


def test_a_new_game_begins_the_curriculum_of_its_seed(memory):
    view = memory.start(seed=3).view
    assert (view.learner, view.tasks, view.task.level, view.task.number) == (DEFAULT_LEARNER, 50, 1, 1)
    assert view.state == view.task.start == memory.start(seed=3).view.state


def test_reaching_the_goal_starts_the_next_task_and_the_last_finishes_the_game(memory):
    game = memory.start(tasks=TASKS)
    assert step(game, "[[],[1]]").state == "[[0],[0]]"
    assert step(game, "[[0,3],[0]]").completed == 1
    view = step(game, "[[0,3],[]]")
    assert (view.finished, view.completed, view.turns, view.HasField("task")) == (True, 2, 3, False)
    assert not game.skip().task.goal  # free play


def test_undo_goes_back_even_into_the_task_before(memory):
    game = memory.start(tasks=TASKS)
    step(game, "[[],[1]]")
    view = game.undo()
    assert (view.state, view.task.number, view.completed, view.turns, view.scrolls) == (
        "[[2],[1]]",
        1,
        0,
        0,
        0,
    )
    with pytest.raises(StateError, match="no feedback to undo"):
        game.undo()


def test_restart_keeps_the_turns_and_skip_counts(memory):
    game = memory.start(tasks=TASKS)
    step(game, "[[2],[]]")
    assert (game.restart().state, game.view.turns) == ("[[2],[1]]", 1)
    assert (game.skip().task.number, game.view.skipped) == (2, 1)


def test_a_clients_own_task_comes_between_the_games_tasks(memory):
    game = memory.start(tasks=TASKS, own_tasks=True)
    assert game.set_task("[ [3] ]", "[[]]").state == "[[3]]"
    assert step(game, "[[]]").task.number == 1


def test_own_tasks_states_and_pairs_need_the_games_leave(memory):
    game = memory.start()
    for call in (
        lambda: game.set_task("[[3]]"),
        lambda: game.say("hello", state="[[3]]"),
        lambda: game.teach([("hello", "[[3]]")]),
    ):
        with pytest.raises(DeniedError):
            call()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"learner": "os:system"}, "unknown learner"),
        ({"world": "chess"}, "unknown world"),
        ({"learner": "full", "parameters": {"beta": 1}}, "no parameter"),
        ({"learner": "full", "parameters": {"eta": float("nan")}}, "must be from"),
        ({"tasks": [("[[1]]", "[[1],[2]]")]}, "task 1: the goal has 2 stacks"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(memory, settings, cause):
    with pytest.raises(InputError, match=cause):
        memory.start(**settings)


def test_a_stack_cant_grow_past_the_limit(memory):
    game = memory.start(own_states=True)
    offer = game.say("more", state=f"[[{','.join('0' * 64)}]]")
    taller = next(
        at for at, candidate in enumerate(offer.candidates) if len(candidate.outcome) > len(offer.state)
    )
    with pytest.raises(InputError, match="the limit is 64"):
        game.choose(taller)


@pytest.mark.parametrize("learner", ["full+prag", DEFAULT_LEARNER])
@pytest.mark.parametrize(("kept", "undone"), [(0, 2), (5, 1), (63, 3), (130, 5), (60, 140)])
def test_after_undo_the_lists_are_those_of_a_game_without_those_turns(memory, learner, kept, undone):
    turns, game = spoken_turns(kept + 3), memory.start(learner=learner, own_states=True, free_play=True)
    play(game, turns[:kept] + spoken_turns(undone, seed=1))
    game.say("so that the learner has had it all")
    for _ in range(undone):
        game.undo()
    offline, expected = Learner(set_up(learner)), []
    for turn in turns:
        scene = turn.scene()
        ranking = offline.rank(turn.utterance, scene)
        expected.append(list(zip(map(scene.outcome, ranking.outcomes), ranking.probabilities, strict=True)))
        offline.learn(turn.utterance, scene, scene.find(turn.outcome))
    assert play(game, turns[kept:]) == expected[kept:]


def test_no_list_depends_on_the_goal(memory):
    games = [memory.start(tasks=[("[[2],[1]]", goal)]) for goal in ("[[],[1]]", "[[2,0],[1,0]]")]
    assert games[0].say("anything").candidates == games[1].say("anything").candidates


def test_a_game_says_what_it_has_learned(memory):
    game = memory.start(own_states=True)
    play(game, spoken_turns(60))
    meanings = {meaning.word: meaning.concept for meaning in game.get(meanings=True).meanings}
    assert "red" in meanings["der"]
