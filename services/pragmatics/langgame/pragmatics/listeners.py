"""Each game's listener, whose C and Q are saved to the counts store in the background."""

import logging

from langgame.errors import LanggameError
from langgame.learning.halves import Ranker
from langgame.learning.table import ranking_half
from langgame.learning.turn import Example, teach_ranker
from langgame.log.store import Counts, StoredCounts
from langgame.log.streams import PREVIEW
from langgame.rpc import readings
from langgame.rpc.projections import Projection, Projections
from langgame.rpc.status import refusal_of
from langgame.v1.learner_pb2 import Base, LearnerSetup
from langgame.v1.pragmatics_pb2 import PragmaticsCall, PragmaticsReply


class Listeners(Projections[Ranker]):
    """The ranking halves of the games in memory."""

    def __init__(self, counts: Counts) -> None:
        super().__init__(ranking_half, "pragmatics")
        self._counts = counts
        self.unsaved: dict[
            str, tuple[Projection[Ranker], int]
        ] = {}  # with the last event's number, by game id

    async def answer(self, call: PragmaticsCall, reply: PragmaticsReply) -> None:
        base = call.base
        try:
            if base.forget:
                self._drop(base)
            elif game := self.held.get(base.setup) or await self._resume(base):
                if base.snapshot:
                    await self.restore(game, base)
                self._answer(game, call, reply)
                self.held.weigh(base.setup, game.nbytes)
            else:
                reply.holdings.lacks_weights = True
        except Exception as error:
            self._drop(base)  # it may be half changed
            reply.refusal.CopyFrom(refusal_of(error))

    async def save(self) -> None:
        unsaved = self.unsaved
        self.unsaved = {}
        counts = {}
        for name, (game, number) in unsaved.items():
            half = game.half
            counts[name] = StoredCounts(_identity(game), number, half.head, half.turns, half.model.dump())
        try:
            if counts:
                await self._counts.put(counts)
        except BaseException:
            self.unsaved = unsaved | self.unsaved
            raise

    def _answer(self, game: Projection[Ranker], call: PragmaticsCall, reply: PragmaticsReply) -> None:
        game.enter(call.base.epoch)
        half = game.half
        before = half.head
        if call.base.probe or not half.reach(call.base.head):
            reply.holdings.heads.extend(half.heads)
            return
        if call.base.save:
            reply.snapshot = self.snapshot(game, call.base)
        for example in call.examples:
            if example.HasField("reading"):
                chosen = None if example.rejected else example.chosen
                teach_ranker(half.model, Example(readings.unpack(example.reading), chosen))
            game.learned(example.number)
        has_moved = half.head != before or call.base.snapshot
        if has_moved and not game.about.game_id.startswith(PREVIEW):
            self.unsaved[game.about.game_id] = game, call.number
        if call.HasField("reading"):
            ranking = half.model.rank(readings.unpack(call.reading))
            reply.outcomes = ranking.outcomes.astype("<i4", copy=False).tobytes()
            reply.actions = ranking.actions.astype("<i4", copy=False).tobytes()
            reply.probabilities = ranking.probabilities.astype("<f8", copy=False).tobytes()
            reply.none_probability = ranking.none_probability

    async def _resume(self, base: Base) -> Projection[Ranker] | None:
        stored = None
        if base.head or base.probe:
            try:
                stored = await self._counts.get(LearnerSetup.FromString(base.setup).game_id)
            except LanggameError as error:
                logging.getLogger(__name__).warning(
                    "replaying a game, since its counts can't be read: %s", error
                )
        game = self.start(base)
        if game:
            game.enter(base.epoch)
        if game and stored and stored.identity == _identity(game):
            game.half.model.load(stored.data)
            game.half.head = stored.head
            game.half.turns = stored.turns
        return game

    def _dump(self, game: Projection[Ranker]) -> bytes:
        return game.half.model.dump()

    def _load(self, game: Projection[Ranker], data: bytes) -> Ranker:
        ranker = game.half.fresh()
        ranker.load(data)
        return ranker

    def _drop(self, base: Base) -> None:
        """Forget a game. Unsaved counts stay if they belong to a later game that has taken the same id."""
        about = LearnerSetup.FromString(base.setup)
        self.held.drop(base.setup)
        if about.game_id in self.unsaved and self.unsaved[about.game_id][0].about == about:
            del self.unsaved[about.game_id]


def _identity(game: Projection[Ranker]) -> str:
    """What made the game's counts. Those from before a phrase was forgotten are another learner's."""
    return f"{game.about.identity}+{game.epoch}" if game.epoch else game.about.identity
