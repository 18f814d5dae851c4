"""The literal half of `semantic`. The vectors come with the scene, and a turn without one is `align`'s."""

from collections.abc import Mapping
from dataclasses import replace
from math import log1p

import numpy as np

from langgame.errors import InputError
from langgame.learning.evidence import COUNTED, DECISION
from langgame.learning.halves import Setup
from langgame.learning.weights import ANY, Network
from langgame.numeric.compiled import Floats, Ints
from langgame.parser.align.learner import Align
from langgame.parser.align.scores import best
from langgame.parser.align.tags import plain_tags
from langgame.parser.filler import SIGNS
from langgame.parser.semantic.examples import Examples
from langgame.parser.semantic.labels import direction, label_vectors
from langgame.parser.semantic.mixture import MIXTURE, Mixture
from langgame.parser.semantic.ridge import Ridge
from langgame.parser.semantic.scatter import Scatter
from langgame.worlds.features import named_features
from langgame.worlds.world import Scene

FEATURE = named_features(
    align="The log probability that `align` gives the action.",
    new_align="The same, if the action was never picked.",
    early_align="The same as `align`, fading over the user's first picks.",
    label="The utterance's cosine with the action's labels together.",
    new_label="The same, if the action was never picked.",
    early_label="The same as `label`, fading over the user's first picks.",
    common_label="The mean `label` of all this user's picked utterances, whatever they meant.",
    best_label="The cosine with the nearest of its labelled symbols.",
    root_label="The cosine with its root's labels.",
    centroid="The cosine with the mean of its examples, among which its labels count once.",
    settled_centroid="The same, times n / (n + 3) for an action with n picks.",
    whitened="The same as `centroid`, once the scatter of this user's examples is whitened.",
    discriminant="How near the utterance then is to that mean, as in linear discriminant analysis.",
    nearest="The cosine with the nearest of its examples.",
    very_near="The fourth power of that.",
    ridge="The mean of the regression's predictions for its parts.",
    least_ridge="The least of those predictions.",
    ridge_fit="Their sum, less a half for each part.",
    parts="How many parts it has.",
    is_new="Whether it was never picked.",
    is_unknown="Whether it has neither examples nor labels.",
    settled="n / (n + 3) for an action with n picks.",
)
TURN_FEATURE = named_features(
    rejected="The cosine with the nearest utterance that fitted nothing.",
    rival_centroid="The greatest `centroid` of the other actions on offer.",
    rival_nearest="The greatest `nearest` of those.",
    contrast="The action's `centroid` less the mean of all on offer.",
    usual="The mean `centroid` that this user's picks have had.",
    log_picks="The log of 1 + the number of those picks.",
    log_outcomes="The log of the number of outcomes on offer.",
)
FEATURES = [f"vectors.{name}" for name in FEATURE.meanings]
EVIDENCE = [*FEATURES[FEATURE.label :], *[f"vectors.{name}" for name in TURN_FEATURE.meanings]]

_SUGGESTED = 6  # actions that join the shortlist
_SETTLING = 3.0  # picks
_EARLY = 15.0  # picks, after which an early feature has faded to a half
_USUAL = 0.6  # `usual` before the first pick


def semantic(setup: Setup) -> Align:
    assert setup.weights
    setup.weights.world_for(setup.learner, ANY)  # refuses weights that lack this learner
    models = {world: model for (name, world), model in setup.weights.models.items() if name == setup.learner}
    mixtures = {world: Mixture(model.network(MIXTURE), FEATURES) for world, model in models.items()}
    return Align(replace(setup, learner="align"), VectorAdviser(mixtures, models[ANY].networks.get(DECISION)))


class VectorAdviser:
    """One game's memory of vectors. It is made on the first turn that has one, which shows their width."""

    def __init__(self, mixtures: Mapping[str, Mixture], decision: Network | None) -> None:
        """`mixtures` are by world. Without a `decision`, the evidence has every feature."""
        self._mixtures = mixtures
        self._evidence = (
            decision.inputs_among(EVIDENCE, but=COUNTED)
            if decision
            else np.arange(len(EVIDENCE), dtype=np.int32)
        )
        self._memory: _Memory | None = None

    @property
    def nbytes(self) -> int:
        return self._memory.nbytes if self._memory else 0

    def advise(self, utterance: str, scene: Scene) -> "_Advice | None":
        # Once a value is masked, its words must not choose the action. They are still in the vector.
        if not scene.vector or any(sign in utterance for sign in SIGNS.values()):
            return None
        if self._memory is None:
            self._memory = _Memory(len(scene.vector))
        label = next(iter(scene.actions.vectors.values()), scene.vector)
        if not self._memory.width == len(scene.vector) == len(label):
            raise InputError("the game's vectors differ in length, so they aren't all from one encoder")
        grounding = scene.actions.grounding
        mixture = self._mixtures.get(grounding.name if grounding else ANY) or self._mixtures[ANY]
        return _Advice(scene, self._memory, mixture, self._evidence)


class _Memory:
    def __init__(self, width: int) -> None:
        self.width = width
        self.examples = Examples(width)
        self.ridge = Ridge(width)
        self.scatter = Scatter(width)
        self.picks = 0  # of actions that had a centroid
        self.usual = _USUAL
        self.total = np.zeros(width)  # of the picked utterances' directions
        self.turns = 0

    @property
    def nbytes(self) -> int:
        return self.examples.nbytes + self.ridge.nbytes + self.scatter.nbytes

    @property
    def earliness(self) -> float:
        return _EARLY / (_EARLY + self.turns)


class _Advice:
    def __init__(self, scene: Scene, memory: _Memory, mixture: Mixture, evidence: Ints) -> None:
        self._scene = scene
        self._memory = memory
        self._mixture = mixture
        self._evidence = evidence
        self._utterance = direction(scene.vector)
        self._offered = scene.outcome_of >= 0

        labels = self._labels = label_vectors(scene.actions)
        named = labels.likeness(self._utterance)
        said = memory.examples.likeness(scene.vector, scene.actions.ids)
        total, least, parts = memory.ridge.predict(self._utterance, plain_tags(scene.actions).parts)
        is_new = said.picks == 0
        x = np.zeros((len(FEATURE), len(is_new)))
        x[FEATURE.label] = named.whole
        x[FEATURE.new_label] = named.whole * is_new
        x[FEATURE.early_label] = named.whole * memory.earliness
        x[FEATURE.common_label] = labels.likeness(memory.total / (memory.turns + _SETTLING)).whole
        x[FEATURE.best_label] = named.best
        x[FEATURE.root_label] = named.root
        x[FEATURE.centroid] = np.where(is_new, named.whole, said.centroid)
        x[FEATURE.settled] = said.picks / (said.picks + _SETTLING)
        x[FEATURE.settled_centroid] = said.centroid * x[FEATURE.settled]
        x[FEATURE.nearest] = said.nearest
        x[FEATURE.very_near] = np.square(np.square(said.nearest))
        x[FEATURE.ridge] = total / parts
        x[FEATURE.least_ridge] = least
        x[FEATURE.ridge_fit] = total - parts / 2
        x[FEATURE.parts] = parts
        x[FEATURE.is_new] = is_new
        x[FEATURE.is_unknown] = is_new & (labels.lengths == 0)
        self._x = x
        self._whitened = np.zeros(len(is_new), np.bool_)  # by action: whether `_x` has those features yet
        self._rejected = said.rejected

    @property
    def suggested(self) -> Ints:
        known = self._offered & (self._x[FEATURE.is_unknown] == 0)
        return best(np.where(known, self._x[FEATURE.centroid] + self._x[FEATURE.label], -np.inf), _SUGGESTED)

    def reweigh(self, rows: Ints, logs: Floats) -> Floats:
        return self._mixture.logs(self._shortlisted(rows, logs))

    def evidence(self, rows: Ints) -> Floats:
        centroids = self._x[FEATURE.centroid]
        x = np.zeros((len(TURN_FEATURE), len(rows)))
        for at, row in enumerate(rows.tolist()):
            rivals = self._offered & (self._scene.outcome_of != self._scene.outcome_of[row])
            x[TURN_FEATURE.rival_centroid, at] = centroids.max(where=rivals, initial=0.0)
            x[TURN_FEATURE.rival_nearest, at] = self._x[FEATURE.nearest].max(where=rivals, initial=0.0)
        x[TURN_FEATURE.rejected] = self._rejected
        x[TURN_FEATURE.contrast] = centroids[rows] - centroids[self._offered].mean()
        x[TURN_FEATURE.usual] = self._memory.usual
        x[TURN_FEATURE.log_picks] = log1p(self._memory.picks)
        x[TURN_FEATURE.log_outcomes] = np.log(self._scene.outcomes)
        return np.vstack((self._features(rows)[FEATURE.label :], x))[self._evidence].T

    def learn(self, rows: Ints, logs: Floats, meant: int) -> None:
        scene = self._scene
        memory = self._memory
        right = scene.outcome_of[rows] == scene.outcome_of[meant]
        if right.any():
            self._mixture.learn(self._shortlisted(rows, logs), right)
        if not self._x[FEATURE.is_unknown, meant]:
            memory.picks += 1
            memory.usual += (self._x[FEATURE.centroid, meant] - memory.usual) / (memory.picks + 1)
        memory.total += self._utterance
        memory.turns += 1
        own = np.array([meant], np.int32)
        labels = self._labels.directions(own, memory.width)
        [mean], [count] = memory.examples.means(scene.actions.ids[own], labels)
        memory.scatter.learn(self._utterance, mean, count)
        memory.examples.learn(scene.vector, int(scene.actions.ids[meant]), labels[0])
        memory.ridge.learn(self._utterance, plain_tags(scene.actions).parts, meant)

    def reject(self) -> None:
        self._memory.examples.reject(self._scene.vector)

    def _features(self, rows: Ints) -> Floats:
        """Features × rows. Whitening is slow, so a row gets it only when it is first asked for."""
        due = rows[~self._whitened[rows]].astype(np.int32)
        if len(due):
            labels = self._labels.directions(due, self._memory.width)
            means, _ = self._memory.examples.means(self._scene.actions.ids[due], labels)
            likeness = self._memory.scatter.likeness(self._utterance, means)
            self._x[FEATURE.whitened, due] = likeness.cosine
            self._x[FEATURE.discriminant, due] = likeness.discriminant
            self._whitened[due] = True
        return self._x[:, rows]

    def _shortlisted(self, rows: Ints, logs: Floats) -> Floats:
        x = self._features(rows)
        x[FEATURE.align] = logs
        x[FEATURE.new_align] = logs * x[FEATURE.is_new]
        x[FEATURE.early_align] = logs * self._memory.earliness
        return x
