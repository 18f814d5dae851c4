"""Games of the tests' own making."""

import random

from langgame.learning.turn import Turn
from langgame.worlds.blocks import curriculum
from langgame.worlds.blocks.world import BLOCKS


def spoken_turns(count, seed=0, world=BLOCKS):
    """A player whose words are the action's symbols, backwards."""
    chance, turns = random.Random(seed), []
    for at in range(count):
        scene = world.scene(curriculum.free_wall(seed, at))
        row = chance.randrange(60)
        words = [node.symbol[::-1] for node in world.actions.trees[row].nodes()]
        turns.append(Turn(world, scene.state, " ".join(words), scene.outcome(int(scene.outcome_of[row]))))
    return turns


def play(game, turns):
    """Play turns through a client, and return each list."""
    lists = []
    for turn in turns:
        offer = game.say(turn.utterance, state=turn.state)
        lists.append([(candidate.outcome, candidate.probability) for candidate in offer.candidates])
        game.choose(turn.outcome)
    return lists


def study_log(turns):
    return "".join(
        f"(example\n  (context (graph G ((string {turn.state}) (name b))))\n  (NBestInd {at % 3})\n"
        f'  (timeStamp 2020-01-02T03:04:05.678)\n  (utterance "{turn.utterance}")\n'
        f"  (targetValue (string {turn.outcome}))\n)\n"
        for at, turn in enumerate(turns)
    )
