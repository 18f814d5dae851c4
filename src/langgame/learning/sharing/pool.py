"""All that the users of one application have taught each other. It is derived, and never stored."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from langgame.learning.evidence import hashed
from langgame.learning.phrases import NO_ACTION, phrase_of
from langgame.learning.sharing.lessons import Lesson, words_of
from langgame.learning.sharing.pupil import Pupil
from langgame.learning.sharing.votes import VOTE, Tally, Votes
from langgame.numeric.compiled import Floats
from langgame.numeric.softmax import softmax
from langgame.protocol.advice import Advice
from langgame.worlds.world import Actions, Scene, World

_ADVISED = 16  # actions
_VOTES_WEIGHT = 1.5  # beside the pupil's log probability
_MAJORITY = 0.6  # of the votes on a word, for one action; two users of three have it
_CONSENSUS = 0.9  # of the votes on a word, for actions with one symbol
_MARGIN = 1.5  # in log probability, by which a lone dissent stays behind a majority
_OVERRULING = 2  # picks

# Lessons.
_PACE = 4  # that the next pupil takes for each change, which keeps a turn's cost flat
_FEW = 60  # that are learned afresh after each change
_MOST_AT_ONCE = 300  # for one piece of advice, by each pupil


class Pool:
    """One pupil advises while the next catches up, in the words that count by then."""

    def __init__(self) -> None:
        self.votes = Votes()
        self._pupils: tuple[Pupil, Pupil] | None = None
        self._changes = 0  # since the pupils last studied

    def add(self, user: str, number: int, lesson: Lesson) -> None:
        """Take the feedback that has this number in the user's game."""
        self.votes.add(user, number, lesson)
        self._changes += 1
        for pupil in self._pupils or ():
            pupil.waiting.append((user, number))

    def remove(self, user: str, number: int) -> Lesson | None:
        """Take back a feedback, and return it if it counted. A pupil that had it will be replaced."""
        self._changes += 1
        return self.votes.remove(user, number)

    def erase(self, user: str) -> None:
        """Leave nothing of a user. The pupils go too, since this user may have made a word count."""
        self.votes.drop(user)
        self._pupils = None

    def advise(self, user: str, utterance: str, world: World) -> Advice | None:
        """There is none if no word counts, or if the user's own picks say otherwise."""
        words = [word for word in dict.fromkeys(words_of(utterance)) if self.votes.counts(word)]
        own = list(self.votes.lessons.get(user, {}).values())
        phrase = hashed(phrase_of(utterance))
        if not words or any(lesson.phrase == phrase for lesson in own):
            return None
        if any(_is_overruled(word, self.votes.tallies[word], own, world.actions) for word in words):
            return None

        scene = world.scene("")
        reading = self._pupil(scene).read(utterance, scene)
        scores = np.full(len(scene.actions.rows), -np.inf)  # by action id
        scores[reading.actions] = reading.signals[:, 0]
        tallies = [self.votes.tallies[word] for word in words]
        for tally in tallies:
            shares = np.array(list(tally.parts.values())) / (VOTE * tally.users)
            scores[list(tally.parts)] += _VOTES_WEIGHT * np.sqrt(shares / len(tallies))
        _uphold_majorities(scores, tallies)
        return _described(softmax(scores), scene, world)

    def _pupil(self, scene: Scene) -> Pupil:
        current, following = self._pupils or (Pupil(self.votes), None)
        if following and self._changes:
            by_user = self.votes.lessons.values()
            if len(by_user) <= _FEW and sum(map(len, by_user)) <= _FEW:
                current = Pupil(self.votes)
                following = None
            else:
                following.study(scene, min(_PACE * self._changes, _MOST_AT_ONCE))
                if not following.waiting:
                    current = following
                    following = None
        current.study(scene, _MOST_AT_ONCE)
        self._pupils = current, following or Pupil(self.votes)
        self._changes = 0
        return current


def _is_overruled(word: str, tally: Tally, own: Sequence[Lesson], actions: Actions) -> bool:
    """Whether the user's last picks with a word all go against what the others agree that it means."""
    uses = [lesson for lesson in own if word in lesson.words]
    picks = [lesson.action for lesson in uses[-_OVERRULING:]]
    if len(picks) < _OVERRULING:
        return False
    others = VOTE * (tally.users - any(lesson.votes for lesson in uses))
    if any(parts > _MAJORITY * others and action not in picks for action, parts in tally.parts.items()):
        return True
    by_symbol: Counter[str] = Counter()
    for action, parts in tally.parts.items():
        for symbol in _symbols(action, actions):
            by_symbol[symbol] += parts
    picked = {symbol for action in picks for symbol in _symbols(action, actions)}
    return any(parts > _CONSENSUS * others and symbol not in picked for symbol, parts in by_symbol.items())


def _symbols(action: int, actions: Actions) -> set[str]:
    if action == NO_ACTION or actions.rows[action] < 0:
        return set()
    return {node.symbol for node in actions.tree(action).nodes()}


def _uphold_majorities(scores: Floats, tallies: Sequence[Tally]) -> None:
    """Lift a word's majority above any action with one vote or less on it, in place.

    A pupil follows its latest lessons, so one user could sway it. The majority's action must have been picked
    with each of the words, since another may rightly point elsewhere. With a majority on all, it comes first.
    """
    leaders = [max(tally.parts, key=tally.parts.__getitem__) for tally in tallies]
    agreed = [
        (tally, leader)
        for tally, leader in zip(tallies, leaders, strict=True)
        if tally.share(leader) > _MAJORITY
        and np.isfinite(scores[leader])
        and all(leader in other.parts for other in tallies)
    ]
    majorities = {leader for _, leader in agreed}
    for tally, leader in agreed:
        if len(majorities) == 1 and len(agreed) == len(tallies):
            rivals = np.delete(scores, leader)
        else:
            lone = [action for action, parts in tally.parts.items() if parts <= VOTE]
            rivals = scores[[action for action in lone if action not in majorities]]
        scores[leader] = max(scores[leader], rivals.max(initial=-np.inf) + _MARGIN)


def _described(by_action: Floats, scene: Scene, world: World) -> Advice:
    """The likeliest outcomes, each by one of its actions, rounded as the log keeps them."""
    by_outcome = np.bincount(scene.outcome_of, by_action[scene.actions.ids]).astype(np.float32)
    order = np.argsort(-by_outcome, kind="stable")
    first = order[:_ADVISED]
    rest = float(by_outcome[order[_ADVISED]]) if len(order) > _ADVISED else 0.0
    names = world.names(map(scene.action_giving, first.tolist()))
    return Advice(tuple(names), tuple(by_outcome[first].tolist()), rest)
