"""A game's learner as the game service sees it: two halves elsewhere, which may have lost any turn."""

import asyncio
from bisect import bisect_left
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from operator import attrgetter
from typing import NamedTuple, TypeVar

import numpy as np

from langgame.errors import UnavailableError
from langgame.game.effort import is_heavy_turn
from langgame.game.offers import Ranked
from langgame.game.previews import Listed, preview
from langgame.game.progress import Progress
from langgame.game.recall import recall
from langgame.game.snapshots import FIRST_TURNS, LEAST_SAVING, Snapshot, Snapshots, SnapshotStore
from langgame.history.actions import change_message
from langgame.history.game import Asked
from langgame.learning.fillings import VARIED, typed_among
from langgame.learning.halves import Ranking, Setup
from langgame.learning.sharing.advice import advised
from langgame.learning.table import kind_of
from langgame.learning.turn import Turn
from langgame.log.store import Log
from langgame.log.streams import fingerprint_of
from langgame.protocol.status import error_of
from langgame.protocol.value_messages import give
from langgame.rpc import fillings
from langgame.runtime.heavy import carry_out
from langgame.v1.game_pb2 import Meaning
from langgame.v1.learner_pb2 import Base, LearnerSetup
from langgame.v1.parser_pb2 import ParserCall, ParserReply, Utterance
from langgame.v1.pragmatics_pb2 import PragmaticsCall, PragmaticsReply
from langgame.worlds.changes import Change

Reply = TypeVar("Reply", ParserReply, PragmaticsReply)

_ROWS_A_CALL = 10_000  # turns × actions, which bounds a message, and the ranking half's work on it
_LEAST_ROWS = 150  # that a turn counts for
_MOST_TURNS_A_CALL = _ROWS_A_CALL // _LEAST_ROWS + 1
_LIGHT_TURNS = 4  # in one call
_LIGHT_FILLS = 12  # actions whose values are read in one call
_LIGHT_LETTERS = 10_000  # in a game; the model of a longer one can take long to copy or to list
_ATTEMPTS = 8
_UNKNOWN_HEAD = 1  # no feedback has this number, so it causes a probe


class Halves(NamedTuple):
    """How to call the two services that hold a game's learner."""

    parser: Callable[[ParserCall], Awaitable[ParserReply]]
    pragmatics: Callable[[PragmaticsCall], Awaitable[PragmaticsReply]]


class _BehindError(Exception):
    """A half doesn't hold the state that a call builds on."""


class RemoteLearner:
    """Feedback travels with the next question, so a turn costs one call to each half."""

    def __init__(
        self, halves: Halves, game: Progress, setup: Setup, log: Log, store: SnapshotStore | None
    ) -> None:
        self._log = log
        self._halves = halves
        self._game = game
        self._weights = setup.weights
        self.version = kind_of(setup.learner).version
        self.weights = setup.weights.digest if setup.weights else ""
        origin = game.first.SerializeToString(deterministic=True) + f"{self.version}{self.weights}".encode()
        identity = f"{fingerprint_of(game.first)}:{blake2b(origin, digest_size=12).hexdigest()}"
        self._snapshots = Snapshots(store, log, game.id, identity) if store else None
        self._setup = LearnerSetup(
            game_id=game.id,
            identity=identity,
            world=game.started.world,
            learner=setup.learner,
            parameters=setup.parameters,
            weights=self.weights,
        ).SerializeToString(deterministic=True)
        # What the halves are believed to hold.
        self._parser_head = _UNKNOWN_HEAD if game.turns else 0
        self._ranker_head = self._parser_head
        self._edition = 0  # how many changes to the actions the parser has
        self._epoch = game.position.epoch
        self._listed: Listed | None = None  # while the player types

    @property
    def nbytes(self) -> int:
        return self._listed.ranked.nbytes if self._listed else 0

    async def rank(self, asked: Asked) -> Ranked:
        """The outcomes for an utterance, best first."""
        self._listed = None
        _, reply = await self._consult(asked)
        return await self.filled(asked, await self._advised(asked, _ranked(reply)))

    async def preview(self, asked: Asked, shown: int) -> Ranked:
        """The outcomes for a text that may be half typed, best first."""
        number = self._game.number
        if self._listed and not self._listed.holds_for(asked, number):
            self._listed = None
        parsed, reply = await self._consult(asked, typing=True)
        if parsed.HasField("reading"):
            completed = asked._replace(utterance=parsed.completions.utterance)
            self._listed = Listed(number, completed, _ranked(reply))
        assert self._listed
        ranked = await self._advised(asked, self._listed.ranked)
        ranked = preview(ranked, parsed.completions, empty=not asked.utterance.strip())
        return await self.filled(asked, ranked, shown)

    async def filled(self, asked: Asked, ranked: Ranked, shown: int = 0) -> Ranked:
        """The list with the values of its first `shown` candidates, or of as many as the world shows."""
        if not asked.world.changes:  # only a client's own actions have typed slots
            return ranked
        wanted = await carry_out(partial(_to_fill, asked, ranked, shown), heavy=asked.world.slow)
        if not wanted:
            return ranked
        fill = ParserCall(fill=wanted, varied=0 if ranked.fillings else VARIED)
        parsed, _ = await self._consult(asked, fill=fill)
        read = [[fillings.unpack(way) for way in action.ways] for action in parsed.fillings]
        return ranked._replace(fillings={**ranked.fillings, **dict(zip(wanted, read, strict=True))})

    async def meanings(self) -> Sequence[Meaning]:
        """What the learner takes each word to mean."""
        parsed, _ = await self._consult(meanings=True)
        return parsed.meanings

    async def catch_up(self) -> None:
        """Send both halves the feedback that they lack."""
        await self._consult()

    async def forget(self) -> None:
        """Drop the game from both halves. One that is down holds nothing in memory."""
        with suppress(UnavailableError):
            await self._both(Base(setup=self._setup, forget=True))

    async def _advised(self, asked: Asked, own: Ranked) -> Ranked:
        if asked.advice is None:
            return own
        return await carry_out(
            partial(_with_advice, asked, own, self._game.started.learner), heavy=asked.world.large
        )

    async def _consult(
        self,
        asked: Asked | None = None,
        *,
        meanings: bool = False,
        typing: bool = False,
        fill: ParserCall | None = None,
    ) -> tuple[ParserReply, PragmaticsReply]:
        if self._epoch != self._game.position.epoch:  # a phrase was forgotten, or that was undone
            self._epoch = self._game.position.epoch
            self._parser_head = _UNKNOWN_HEAD
            self._ranker_head = _UNKNOWN_HEAD
        for _ in range(_ATTEMPTS):
            try:
                return await self._send(asked, meanings=meanings, typing=typing, fill=fill)
            except _BehindError:
                await self._probe()
                with suppress(_BehindError):
                    await self._restore()
        raise UnavailableError("the learner keeps losing its place in this game; try again")

    async def _send(
        self, asked: Asked | None, *, meanings: bool, typing: bool, fill: ParserCall | None
    ) -> tuple[ParserReply, PragmaticsReply]:
        """Send both halves the turns that they lack, in as many calls as it takes, and then the question."""
        game = self._game
        sent = self._turns_up_to(self._parser_head)
        ranker_is_sound = self._turns_up_to(self._ranker_head) is not None
        if sent is None or not ranker_is_sound or self._parser_head > self._ranker_head:
            raise _BehindError
        await self._send_changes()
        recalled: list[Turn] = []  # the turns after those sent, if they had to be read from the log
        while True:
            if self._snapshots and sent >= self._snapshots.due:
                await self._save(self._snapshots, sent)
            if sent < game.textless_turns and not recalled:
                recalled = await recall(self._log, game, sent)
            turns = recalled or game.turns[sent : sent + _MOST_TURNS_A_CALL]
            heavy = any(map(is_heavy_turn, turns[:_MOST_TURNS_A_CALL]))
            call = await carry_out(partial(self._turns_call, turns), heavy=heavy)
            del recalled[: len(call.turns)]
            sent += len(call.turns)
            is_last = sent == len(game.turns)
            if is_last:
                call.meanings = meanings
                call.typing = typing
                if typing and self._listed:
                    call.listed = self._listed.asked.utterance
                if fill:
                    call.MergeFrom(fill)
                    call.base.heavy |= len(fill.fill) > _LIGHT_FILLS
                if asked:
                    _describe(call.question, asked)
            parsed = _answered(await self._halves.parser(call))
            self._parser_head = game.turns[sent - 1].number if sent else 0
            if is_last and asked and not (parsed.examples or parsed.HasField("reading")):
                return parsed, PragmaticsReply()
            if is_last:
                return parsed, await self._relay(parsed)
            if parsed.examples:
                await self._relay(parsed)

    async def _send_changes(self) -> None:
        """Send the parser the changes to the client's own actions that it lacks."""
        world = self._game.world
        for change in world.changes[self._edition :]:
            if not (change.digest in world.shared and await self._offer_held(change)):
                call = await carry_out(partial(self._change_call, change), heavy=world.large)
                _answered(await self._halves.parser(call))
            self._edition += 1

    async def _offer_held(self, change: Change) -> bool:
        """Name a change by its digest alone, and say whether the parser had it for another game."""
        call = self._parser_call(self._edition + 1)
        call.change_digest = change.digest
        return not _unrefused(await self._halves.parser(call)).HasField("holdings")

    async def _relay(self, parsed: ParserReply) -> PragmaticsReply:
        """Pass the parser's examples, and its reading of any question, on to the ranking half."""
        call = PragmaticsCall(examples=parsed.examples, number=self._game.number)
        call.base.setup = self._setup
        call.base.epoch = self._epoch
        call.base.head = self._ranker_head
        call.base.heavy = self._game.world.large
        if parsed.HasField("reading"):
            call.reading.CopyFrom(parsed.reading)
        ranked = _answered(await self._halves.pragmatics(call))
        self._ranker_head = self._parser_head
        return ranked

    async def _probe(self) -> None:
        """Go back to the latest states that are at hand and that no undo has cancelled."""
        # It is heavy because it may wait for a heavy call on this game.
        base = Base(setup=self._setup, epoch=self._epoch, probe=True, heavy=True)
        parser, ranker = await self._both(base)
        if self._weights and (parser.holdings.lacks_weights or ranker.holdings.lacks_weights):
            base.weights = self._weights.data
            parser, ranker = await self._both(base)
        self._ranker_head = self._latest(ranker.holdings.heads)
        # The ranking half learns from what the literal half gives out as it learns, so it can't be behind it.
        self._parser_head = self._latest(head for head in parser.holdings.heads if head <= self._ranker_head)
        self._edition = min(parser.holdings.edition, len(self._game.world.changes))

    async def _restore(self) -> None:
        """Go on from a stored snapshot, if that saves replaying many turns."""
        turns = len(self._game.turns)
        replayed_from = self._turns_up_to(self._parser_head) or 0
        if not self._snapshots or turns < FIRST_TURNS or turns - replayed_from < LEAST_SAVING:
            return
        snapshot = await self._snapshots.latest(self._epoch, self._turns_up_to)
        if snapshot is None or snapshot.turns - replayed_from < LEAST_SAVING:
            return
        await self._send_changes()  # a snapshot refers to the actions
        base = Base(setup=self._setup, epoch=self._epoch, head=snapshot.head, heavy=True)
        try:
            if self._ranker_head < snapshot.head:
                base.snapshot = snapshot.ranker
                _answered(await self._halves.pragmatics(PragmaticsCall(base=base, number=self._game.number)))
                self._ranker_head = snapshot.head
            base.snapshot = snapshot.literal
            _answered(await self._halves.parser(ParserCall(base=base)))
            self._parser_head = snapshot.head
        except _BehindError:
            self._snapshots.due = FIRST_TURNS  # other code made it

    async def _save(self, snapshots: Snapshots, turns: int) -> None:
        """Store the state after so many turns, if both halves are in it and it is one of the game's last.

        The very last isn't stored, since the first undo would cancel it.
        """
        head = self._parser_head
        if head != self._ranker_head or not 0 < len(self._game.turns) - turns <= _MOST_TURNS_A_CALL:
            return
        base = Base(setup=self._setup, epoch=self._epoch, head=head, save=True, heavy=True)
        parser, ranker = await self._both(base)
        snapshot = Snapshot(head, turns, _answered(parser).snapshot, _answered(ranker).snapshot)
        if snapshot.literal and snapshot.ranker:
            snapshots.save(snapshot, epoch=self._epoch, last=self._game.last)
        else:
            snapshots.postpone(turns)

    async def _both(self, base: Base) -> tuple[ParserReply, PragmaticsReply]:
        parser, ranker = await asyncio.gather(
            self._halves.parser(ParserCall(base=base)), self._halves.pragmatics(PragmaticsCall(base=base))
        )
        return _unrefused(parser), _unrefused(ranker)

    def _parser_call(self, edition: int) -> ParserCall:
        call = ParserCall(edition=edition, examples_after=self._ranker_head)
        call.base.setup = self._setup
        call.base.epoch = self._epoch
        call.base.head = self._parser_head
        call.base.heavy = self._game.world.large or self._game.letters > _LIGHT_LETTERS
        return call

    def _change_call(self, change: Change) -> ParserCall:
        call = self._parser_call(self._edition + 1)
        call.change.CopyFrom(change_message(change))
        return call

    def _turns_call(self, turns: Iterable[Turn]) -> ParserCall:
        """A call with as many of the turns as fit."""
        call = self._parser_call(self._edition)
        rows = 0
        for turn in turns:
            message = _describe(call.turns.add(), turn)
            message.outcome = turn.outcome
            message.number = turn.number
            message.rejected = turn.rejected
            message.forgotten = bool(turn.forgotten)
            give(message, turn.values)
            rows += max(len(turn.world.actions.trees), _LEAST_ROWS)
            if rows >= _ROWS_A_CALL:
                break
        call.base.heavy |= len(call.turns) > _LIGHT_TURNS
        return call

    def _latest(self, heads: Iterable[int]) -> int:
        return max((head for head in heads if self._turns_up_to(head)), default=0)

    def _turns_up_to(self, head: int) -> int | None:
        """How many turns the state with that head has learned from. None if its last one was undone."""
        if not head:
            return 0
        turns = self._game.turns
        index = bisect_left(turns, head, key=attrgetter("number"))
        return index + 1 if index < len(turns) and turns[index].number == head else None


def _ranked(reply: PragmaticsReply) -> Ranked:
    return Ranked(
        np.frombuffer(reply.outcomes, "<i4"),
        np.frombuffer(reply.actions, "<i4"),
        np.frombuffer(reply.probabilities, "<f8"),
        reply.none_probability,
    )


def _with_advice(asked: Asked, own: Ranked, learner: str) -> Ranked:
    ranking = Ranking(own.outcomes, own.actions, own.probabilities, own.probabilities, own.none_probability)
    mixed = advised(ranking, asked.advice, asked.world, asked.scene(), learner=learner)
    if mixed is ranking:
        return own
    return Ranked(mixed.outcomes, mixed.actions, mixed.probabilities, mixed.none_probability, advised=True)


def _to_fill(asked: Asked, ranked: Ranked, shown: int) -> list[int]:
    """The typed actions whose values the list needs, and lacks."""
    actions = asked.world.actions
    typed = typed_among(ranked.actions, actions)
    in_view = len(typed_among(ranked.actions[: shown or asked.world.shown], actions))
    return typed[len(ranked.fillings) : max(VARIED, in_view)]


def _describe(message: Utterance, turn: Turn | Asked) -> Utterance:
    message.text = turn.utterance
    message.vector = turn.vector
    message.token_vectors = turn.token_vectors
    message.state = turn.state
    message.edition = len(turn.world.changes)
    if turn.allowed:
        message.allowed.extend(turn.allowed)
    return message


def _unrefused(reply: Reply) -> Reply:
    if reply.HasField("refusal"):
        raise error_of(reply.refusal)
    return reply


def _answered(reply: Reply) -> Reply:
    """The reply, unless it is a refusal or says that the half lacks the call's base."""
    if _unrefused(reply).HasField("holdings"):
        raise _BehindError
    return reply
