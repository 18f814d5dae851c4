"""What the player said that some very words meant. It is mixed into the listener's opinion."""

from langgame.parser.align.vocabulary import Text
from langgame.worlds.world import Scene

_HELD, _HELD_WITH_STATES = 20_000, 64


class Answers:
    def __init__(self) -> None:
        self._outcomes: dict[
            str, tuple[str, bool]
        ] = {}  # the last one, and whether it was given twice running
        self._repeats = self._kept = 0  # how often some words came again, and how often they meant the same

    def recall(self, text: Text, scene: Scene) -> tuple[int | None, float]:
        """The last outcome of these words in this state, and how surely it holds."""
        known = self._outcomes.get(_key(text, scene))
        if known is None:
            return None, 0.0
        outcome, confirmed = known
        if scene.state and not confirmed:  # half the players who go back and repeat themselves had slipped
            return scene.find(outcome), 0.1
        return scene.find(outcome), max(0.7, (self._kept + 1.8) / (self._repeats + 2))

    def learn(self, text: Text, scene: Scene, chosen: int) -> None:
        key, outcome = _key(text, scene), scene.outcome(chosen)
        earlier, _ = self._outcomes.pop(key, (None, False))
        self._outcomes[key] = outcome, outcome == earlier
        if len(self._outcomes) > (_HELD_WITH_STATES if scene.state else _HELD):
            del self._outcomes[next(iter(self._outcomes))]
        self._repeats += earlier is not None
        self._kept += earlier == outcome


def _key(text: Text, scene: Scene) -> str:
    return " ".join([scene.state, *text.tokens])
