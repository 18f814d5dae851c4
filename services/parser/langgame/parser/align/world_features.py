"""The features that a grounded world computes itself."""

from collections.abc import Mapping

from langgame.numeric.compiled import Floats, Ints
from langgame.parser.align.groups import Context, Feedback, Observation
from langgame.worlds.tags import Tagging
from langgame.worlds.world import GroundedScene, Scene

_PAST_TURNS = 8  # that the world is shown


class WorldFeatures:
    nbytes = 0

    def __init__(self) -> None:
        self._past: list[tuple[GroundedScene, int]] = []  # scenes and their chosen outcomes, oldest first

    def describe(self, context: Context) -> Mapping[str, str]:
        return _grounded(context.scene).feature_meanings

    def observe(self, context: Context) -> Observation:
        scene = _grounded(context.scene)

        def features(rows: Ints, outcomes: Ints) -> Floats:
            return scene.action_features(rows)

        def outcome_features(outcomes: Ints) -> Floats:
            return scene.outcome_features(outcomes, self._past)

        def learn(feedback: Feedback) -> None:
            self._past.append((scene, feedback.outcome))
            del self._past[:-_PAST_TURNS]

        return Observation(features, learn, outcome_features=outcome_features)


def effects_of(scene: Scene) -> Tagging:
    return _grounded(scene).effects()


def _grounded(scene: Scene) -> GroundedScene:
    assert isinstance(scene, GroundedScene)
    return scene
