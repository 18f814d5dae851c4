"""Fitting a model for each learner and world from recorded games. The same games give the same bytes."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from langgame.errors import InputError
from langgame.experiments.fitting.descent import Example, descend
from langgame.experiments.fitting.fingerprints import fingerprint, world_of
from langgame.experiments.fitting.lessons import examples, relabelled, shuffled
from langgame.experiments.fitting.prior import learned, pool
from langgame.learning.turn import Turn
from langgame.learning.weights import ANY, Model, Prior, Weights, encode
from langgame.parser.align.observer import Observer
from langgame.sources.record import Record

FITTED = ("align", "community")
_INNER_FOLDS = 8  # a listener is fitted on features from a prior that the player had no part in
_TURNS, _TURNS_OF_COPY = 1_200, 400  # of one game
_BUDGET = 24_000  # turns that a listener is fitted on, which bounds its memory; a prior takes all games
_COPY = 0.4  # the weight of a game's altered copy


@dataclass(frozen=True)
class _Game:
    player: str
    turns: Sequence[Turn]
    world: str

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.turns)

    @cached_property
    def meanings(self) -> Prior:
        observer = Observer(self.world != ANY)
        examples(self.turns[:_TURNS], observer)
        return learned(observer)

    @cached_property
    def from_scratch(self) -> list[list[Example]]:
        return self.examples(None)

    def examples(self, prior: Prior | None) -> list[list[Example]]:
        """Altered copies keep a listener from leaning on the order of tasks, or on labels."""
        turns = self.turns[:_TURNS]
        if self.world != ANY:
            copies = [turns, shuffled(turns, 0)]
        else:
            copies = [relabelled(turns, 0.0)]
            for seed, (given, wrong) in enumerate([(0.0, 0.0), (1.0, 0.0), (0.7, 0.3)]):
                copies.append(relabelled(shuffled(self.turns, seed)[:_TURNS_OF_COPY], given, wrong))
        return [examples(copy, Observer(self.world != ANY, prior)) for copy in copies]


class Fitter:
    """Fits on any part of some games, and does only once the work that several fits share."""

    def __init__(self, records: Iterable[Record]) -> None:
        games = [
            _Game(record.player, record.turns, world_of(record.turns)) for record in records if record.turns
        ]
        self._games = sorted(games, key=lambda game: (game.fingerprint, game.player))
        if not games:
            raise InputError("no game in the sources has a turn with feedback")
        # How many played in each world.
        self.worlds = Counter(world for world, _ in sorted({(game.world, game.player) for game in games}))

    def weights(
        self,
        learners: Sequence[str],
        base: Weights | None,
        without: Collection[str] = (),
        advance: Callable[[float], None] = lambda _: None,
    ) -> Weights:
        """Fit on the players who aren't in `without`. Where they leave nothing to fit on, `base` stands."""
        models = dict(base.models) if base else {}
        for world in self.worlds:
            games = [game for game in self._games if game.world == world and game.player not in without]
            for learner in learners:
                if games and (model := _model(learner, world, games)):
                    models[learner, world] = model
                advance(1)
        return encode(models)


def _model(learner: str, world: str, games: Sequence[_Game]) -> Model | None:
    totals = accumulate(min(len(game.turns), _TURNS) for game in games)
    prior, used = None, [game for game, total in zip(games, totals, strict=True) if total <= _BUDGET]
    if learner == "community":
        players = dict.fromkeys(game.player for game in games)
        folds = {player: at % _INNER_FOLDS for at, player in enumerate(players)}
        prior = _pool(games, world)
        priors = {k: _pool([g for g in games if folds[g.player] != k], world) for k in set(folds.values())}
        found = [game.examples(priors[folds[game.player]]) for game in used]
    else:
        found = [game.from_scratch for game in used]

    # A player who played more counts for only a little more.
    played = Counter(game.player for game in used)
    weighted = [
        (example, (_COPY if at else 1) / (played[game.player] * len(copy) ** 0.7))
        for game, copies in zip(used, found, strict=True)
        for at, copy in enumerate(copies)
        for example in copy
    ]
    if not weighted:
        return None
    return Model(descend(weighted), prior, frozenset(game.fingerprint for game in games))


def _pool(games: Sequence[_Game], world: str) -> Prior:
    return pool([(game.player, game.meanings) for game in games], aligners=1 if world == ANY else 2)
