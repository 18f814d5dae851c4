"""A game as its learner sees it: the fold's records, reduced to a world and the turns to learn from."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from langgame.encoding.tokens import checked_tokens, have_width
from langgame.errors import InputError
from langgame.history.actions import change_from, checked_vector
from langgame.history.fold import Fold
from langgame.history.records import (
    REJECTED,
    TAUGHT,
    Feedback,
    Forgotten,
    GameRecord,
    Position,
    Remembered,
    Said,
    Undone,
)
from langgame.learning.halves import Setup
from langgame.learning.table import kind_of, set_up
from langgame.learning.turn import Turn
from langgame.learning.weights import Weights
from langgame.log.streams import ACTIONS, APPLICATION, GAME
from langgame.protocol.advice import Advice
from langgame.protocol.slots import check_values
from langgame.v1.events_pb2 import ActionsChanged, CandidatesOffered, Event, GameStarted
from langgame.worlds.changes import Change
from langgame.worlds.table import world_named
from langgame.worlds.world import Scene, World


class Asked(NamedTuple):
    """An utterance that awaits feedback."""

    world: World
    state: str
    utterance: str
    allowed: Sequence[int]  # the ids of the actions that the turn is limited to, if it is limited
    vector: bytes = b""  # the encoder's, in a game of `semantic`
    advice: Advice | None = None  # from the other users of its application
    token_vectors: bytes = b""  # the encoder's, where `semantic` has text slots to fill

    def scene(self) -> Scene:
        return self.world.scene(self.state, self.allowed).with_vector(self.vector, self.token_vectors)


class History:
    """One game's world and turns. Live play, replay and verify all read a game through this."""

    def __init__(self, first: Event, referred: Mapping[int, Change] | None = None) -> None:
        """`referred` has the changes to its actions that events only refer to, as a `Shelf` gives them."""
        self.referred = dict(referred or {})
        self._fold = Fold(first)
        self.id = first.stream.removeprefix(GAME)
        self.started: GameStarted = first.game_started
        self.world = world_named(self.started.world)  # with the client's own actions as they are now
        self.turns: list[Turn] = []  # those that are not undone, with the forgotten ones marked
        self.asked: Asked | None = None
        self.offered: CandidatesOffered | None = None  # the list for `asked`, if that is the last event
        self._vector_width = 0  # of its first utterance that has a vector

    def apply(self, event: Event) -> GameRecord | None:
        """Take the stream's next event, and return the fold's record of it."""
        record = self._fold.apply(event)
        self.offered = None
        if isinstance(record, Said):
            self.asked = Asked(
                self.world,
                record.state,
                record.utterance,
                _allowed(self.world, record),
                vector=checked_vector(record.vector),
                token_vectors=checked_tokens(record.token_vectors),
                advice=record.advice,
            )
            if record.vector:
                self._check_widths(record)
        elif isinstance(record, CandidatesOffered):
            self.offered = record
        else:
            self.asked = None
            if isinstance(record, Feedback):
                self.turns.append(_checked(turn_from(record, self.world)))
            elif isinstance(record, Undone):
                self.turns.pop()
            elif isinstance(record, Forgotten):
                self._mark_forgotten(record.feedback, record.number)
            elif isinstance(record, Remembered):
                self._mark_forgotten(record.feedback, 0)
            elif isinstance(record, ActionsChanged):
                self.world = self.world.changed(self._change_in(record, event.number))
        return record

    @property
    def number(self) -> int:
        """The number of the game's last event."""
        return self._fold.number

    @property
    def position(self) -> Position:
        return self._fold.position

    @property
    def weights(self) -> str:
        """The hash of the weights that the game was started with, unless its learner has changed since."""
        started = self.started
        return started.weights if kind_of(started.learner).version == started.learner_version else ""

    def setup(self, weights: Weights | None) -> Setup:
        """The game's learner as it is in this release."""
        known = kind_of(self.started.learner).parameters
        parameters = {name: value for name, value in self.started.parameters.items() if name in known}
        return set_up(self.started.learner, parameters, weights)

    def _check_widths(self, said: Said) -> None:
        """A game has one encoder, so all its vectors are equally long."""
        width = self._vector_width = self._vector_width or len(said.vector)
        if len(said.vector) != width:
            raise InputError(
                f"the vector has {len(said.vector)} components, and the game's first has {width}"
            )
        if said.token_vectors and not have_width(said.token_vectors, width):
            raise InputError(f"the token_vectors don't have the {width} components of the utterance's vector")

    def _change_in(self, message: ActionsChanged, number: int) -> Change:
        if not (message.stored or message.application_event):
            return change_from(message)
        if number not in self.referred:
            application = f"event {message.application_event} of {APPLICATION}{self.started.application}"
            place = ACTIONS + message.stored if message.stored else application
            raise InputError(f"the game's actions are in {place}, which must come before the game")
        return self.referred[number]

    def _mark_forgotten(self, feedback: Sequence[int], forgotten: int) -> None:
        for number in feedback:
            index = bisect_left(self.turns, number, key=attrgetter("number"))
            if index == len(self.turns) or self.turns[index].number != number:
                raise InputError(f"event {number} is no feedback that stands, so it can't be forgotten")
            self.turns[index] = self.turns[index]._replace(forgotten=forgotten)


def turn_from(feedback: Feedback, world: World) -> Turn:
    """What a learner is given of a feedback. `world` is the game's at that time."""
    return Turn(
        world=world,
        state=feedback.said.state,
        utterance=feedback.said.utterance,
        outcome=feedback.outcome,
        allowed=_allowed(world, feedback.said),
        rank=feedback.rank,
        taught=feedback.kind == TAUGHT,
        number=feedback.number,
        time=feedback.time,
        rejected=feedback.kind == REJECTED,
        values=feedback.values,
        advice=feedback.said.advice,
        vector=feedback.said.vector,
        token_vectors=feedback.said.token_vectors,
    )


def _checked(turn: Turn) -> Turn:
    """Refuse values that no slot takes, as an edited log may have, before a learner meets them."""
    if turn.values:
        scene = turn.scene()
        chosen = turn.chosen_in(scene)
        check_values({} if chosen is None else scene.slots_of(chosen), turn.values)
    return turn


def _allowed(world: World, said: Said) -> Sequence[int]:
    return world.ids(said.allowed) if said.allowed else ()
