"""A world with its own grammar and executor: a robot on a grid, taught in Finnish by a scripted user.

python examples/robot.py

    Act → go(Direction, Distance) | face_and_paint(Direction)

The application runs each action itself, and tells langgame only which actions lead to the same place.
"""

import itertools
import random

from langgame.client import Tree, action
from langgame.embedded import in_memory

SIZE = 7
DIRECTIONS = {"north": (0, 1), "south": (0, -1), "east": (1, 0), "west": (-1, 0)}
DISTANCES = {"one": 1, "two": 2, "far": SIZE}
TREES = [Tree("go", (Tree(way), Tree(far))) for way, far in itertools.product(DIRECTIONS, DISTANCES)]
TREES += [Tree("face_and_paint", (Tree(way),)) for way in DIRECTIONS]

# The user's language, which the learner never sees.
WORDS = {"go": "mene", "face_and_paint": "maalaa", "one": "yksi", "two": "kaksi", "far": "perille"}
WORDS |= {"north": "pohjoiseen", "south": "etelään", "east": "itään", "west": "länteen"}

Place = tuple[int, int]


def execute(tree: Tree, place: Place) -> tuple[Place, str]:
    """The robot's next place, and the outcome as text. It stops at a wall, so outcomes can coincide."""
    dx, dy = DIRECTIONS[tree.children[0].symbol]
    if tree.symbol == "face_and_paint":
        return place, f"painted {place[0] + dx},{place[1] + dy}"
    steps = DISTANCES[tree.children[1].symbol]
    x, y = (min(max(at + steps * delta, 0), SIZE - 1) for at, delta in zip(place, (dx, dy), strict=True))
    return (x, y), f"at {x},{y}"


def main() -> None:
    user, place, right = random.Random(0), (3, 3), []
    with in_memory() as client:
        game = client.start([])
        for _ in range(60):
            game.change_actions(
                [action(tree, outcome=execute(tree, place)[1]) for tree in TREES], replace=True
            )
            meant = user.choice(TREES)
            offer = game.say(" ".join(WORDS[node.symbol] for node in (meant, *meant.children)))
            place, outcome = execute(meant, place)
            right.append(offer.candidates[0].outcome == outcome)
            game.choose(meant)
    print(f"Right first time: {sum(right[:10])} of the first 10, and {sum(right[-10:])} of the last 10.")


if __name__ == "__main__":
    main()
