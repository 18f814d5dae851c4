"""A game's calls, written once for both kinds of client: a subclass says how a request is sent."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, Generic, SupportsIndex, TypeAlias, TypeVar

from langgame.client import offers
from langgame.client.actions import Actions, Named, action_messages, action_name, action_names
from langgame.client.calls import checking_text, new_command_id
from langgame.errors import InputError, StateError
from langgame.protocol.slots import Value
from langgame.protocol.value_messages import give, values_from
from langgame.v1 import game_pb2

_MOST_RANKS = 2**32  # that a request can hold

View = TypeVar("View")
Offer = TypeVar("Offer")

Entry: TypeAlias = offers.Candidate | game_pb2.Candidate
"""A candidate of an offer that a call returned, or of the one in a game's view."""
Values: TypeAlias = Mapping[str, Value]
"""What was meant for an action's typed slots."""
Pair: TypeAlias = tuple[str, Entry | Named] | tuple[str, Entry | Named, Values | None]
"""An utterance and what it means, perhaps with values."""
Answered: TypeAlias = offers.Offer | game_pb2.Offer | str
"""An offer, or its `list_id`."""


class GameCalls(ABC, Generic[View, Offer]):
    """The calls on a game, which `Game` and `AsyncGame` share.

    `view` is the game as the last call left it, and every call but `say` and `rank` returns it too. Keep
    `id` and `token` to resume the game.
    """

    def __init__(self, view: game_pb2.Game, token: str, credential: str = "") -> None:
        self.id = view.id
        self.token = token
        self._credential = credential  # the application's token, where `token` is only its user's
        self.view = view
        self._said: game_pb2.Offer | None = (
            None  # the offer for this object's last `say`, until it is answered
        )

    @checking_text
    def say(
        self,
        utterance: str,
        *,
        state: str = "",
        allowed: Iterable[Named] | None = None,
        limit: int = 0,
        act_above: float = 0.0,
    ) -> Offer:
        """Get the ranked candidates for an utterance: at most `limit`, and only among `allowed`.

        If you act without asking from some probability up, give it as `act_above`. The offer's `automatic`
        then says whether to act, and the dashboard counts it.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     game = client.start(["lamp on", "lamp off"])
        ...     offer = game.say("dunkel", allowed=["lamp off"])
        >>> [candidate.action for candidate in offer.candidates]
        ['lamp off']
        >>> round(offer.candidates[0].probability + offer.none_probability, 6)
        1.0
        """
        request = game_pb2.PlayRequest()
        _ask(self._command(request.say), utterance, state=state, allowed=allowed, limit=limit)
        request.say.act_above = act_above
        return self._offer(request)

    @checking_text
    def rank(
        self, text: str = "", *, state: str = "", allowed: Iterable[Named] | None = None, limit: int = 0
    ) -> Offer:
        """Get candidates for a text that may be half typed, or the user's habits for the empty text.

        Nothing is logged or learned, and an offer that awaits a choice stays. The options are those of `say`.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     game = client.start(["lamp", "heater", "radio"])
        ...     game.rank("he").candidates[0].action
        'heater'
        """
        request = game_pb2.PlayRequest()
        request.rank.game_id = self.id
        _ask(request.rank, text, state=state, allowed=allowed, limit=limit)
        return self._offer(request)

    @checking_text
    def choose(
        self,
        pick: SupportsIndex | Entry | Named,
        *,
        values: Values | None = None,
        offer: Answered | None = None,
        steps: int | None = None,
    ) -> View:
        """Report what was meant: a rank from 0, a candidate, any allowed action of your own, or a wall.

        A candidate answers its own offer. Any other pick answers `offer`, or else the last `say` on this
        object, or else the offer in `view`. If that one is no longer the latest, `StateError` is raised.
        `steps` is how many times the player moved through the list before choosing.

        `values` are what the user meant for the action's typed slots, as from a form. Without them, a rank or
        a candidate confirms its own values, and a name teaches the action alone.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     game = client.start(["lamp on", "lamp off"])
        ...     meant = game.say("hell").candidates[1]
        ...     view = game.choose(meant)
        ...     game.say("hell").candidates[0].action == meant.action
        True
        """
        request = game_pb2.PlayRequest()
        choose = self._command(request.choose)
        own_list = pick.list_id if isinstance(pick, Entry) else ""
        self._answer(choose, own_list or offer)
        if steps is not None:
            choose.steps = steps
        if hasattr(pick, "__index__"):  # NumPy's integers too
            rank = pick.__index__()
            if not 0 <= rank < _MOST_RANKS:
                raise InputError(f"rank {rank} is outside the list")
            choose.rank = rank
            give(choose, values)
        else:
            self._pick(choose, pick, values)
        return self._view(request)

    @checking_text
    def reject(self, offer: Answered | None = None) -> View:
        """Report that none of the allowed actions was meant. It answers the same offer as `choose` would.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     game = client.start(["lamp on", "lamp off"])
        ...     offer = game.say("what's the weather")
        ...     game.reject().turns
        1
        """
        request = game_pb2.PlayRequest()
        self._answer(self._command(request.reject), offer)
        return self._view(request)

    @checking_text
    def forget(self, text: str) -> View:
        """Unlearn every pick, rejection and known pair of a phrase. The log keeps them, and `undo` works.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     game = client.start(["lamp on", "lamp off"])
        ...     before = game.say("hell").candidates
        ...     view = game.choose("lamp on")
        ...     view = game.forget("hell")
        ...     game.say("hell").candidates == before
        True
        """
        request = game_pb2.PlayRequest()
        self._command(request.forget).utterance = text
        return self._view(request)

    @checking_text
    def teach(
        self,
        pairs: Iterable[Pair] | Mapping[str, Entry | Named | tuple[Named, Values]],
        *,
        state: str = "",
        allowed: Iterable[Named] | None = None,
    ) -> View:
        """Learn from utterances whose actions, or walls, are known.

        Values come third, as in `("heat to 21", "heat", {"degrees": 21})`, or in a dictionary as in
        `{"heat to 21": ("heat", {"degrees": 21})}`.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     game = client.start(["lamp on", "lamp off"])
        ...     view = game.teach({"hell": "lamp on", "dunkel": "lamp off"})
        ...     game.say("dunkel").candidates[0].action
        'lamp off'
        """
        names = () if allowed is None else _allowed(allowed)
        request = game_pb2.PlayRequest()
        teach = self._command(request.teach)
        for at, pair in enumerate(pairs.items() if isinstance(pairs, Mapping) else pairs, 1):
            meant: tuple[Any, ...] = pair[1] if isinstance(pair[1], tuple) else tuple(pair[1:])
            try:
                self._pick(teach.pairs.add(utterance=pair[0], state=state, allowed=names), *meant)
            except InputError as error:
                raise InputError(f"pair {at}: {error}") from None
        return self._view(request)

    @checking_text
    def change_actions(
        self, add: Actions = (), remove: Iterable[Named] = (), *, replace: bool = False
    ) -> View:
        """Add and remove actions of your own, or `replace` the whole set with `add`.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     game = client.start(["lamp on", "lamp off"])
        ...     view = game.change_actions(add=["fan on"], remove=["lamp off"])
        ...     sorted(candidate.action for candidate in game.say("on").candidates)
        ['fan on', 'lamp on']
        """
        request = game_pb2.PlayRequest()
        change = self._command(request.change_actions)
        change.add.extend(action_messages(add))
        change.remove.extend(action_names(remove))
        change.replace = replace
        return self._view(request)

    @checking_text
    def set_task(self, start: str, goal: str = "") -> View:
        """Begin a task of your own, in a game that was started with `own_tasks`.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     game = client.start(own_tasks=True)
        ...     game.set_task("[[0],[1]]", "[[0],[]]").state
        '[[0],[1]]'
        """
        request = game_pb2.PlayRequest()
        task = self._command(request.set_task)
        task.start = start
        task.goal = goal
        return self._view(request)

    def undo(self) -> View:
        """Cancel the last pick, rejection, known pair or `forget`.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     game = client.start(["lamp on", "lamp off"])
        ...     offer = game.say("hell")
        ...     game.choose("lamp off").turns
        ...     game.undo().turns
        1
        0
        """
        request = game_pb2.PlayRequest()
        self._command(request.undo)
        return self._view(request)

    def skip(self) -> View:
        """Give up the task, and begin the next.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     game = client.start(tasks=[("[[0]]", "[[]]"), ("[[2]]", "[[]]")])
        ...     game.skip().state
        '[[2]]'
        """
        request = game_pb2.PlayRequest()
        self._command(request.skip)
        return self._view(request)

    def restart(self) -> View:
        """Put the state back to the task's start. What was learned stays.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     game = client.start(tasks=[("[[0]]", "[[]]")])
        ...     offer = game.say("more")
        ...     view = game.choose("[[0,1]]")
        ...     game.restart().state
        '[[0]]'
        """
        request = game_pb2.PlayRequest()
        self._command(request.restart)
        return self._view(request)

    def get(self, *, limit: int = 0, meanings: bool = False) -> View:
        """Fetch the game as it now stands. With `meanings`, also what each word is thought to mean.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     game = client.start(["lamp on", "lamp off"])
        ...     offer = game.say("hell")
        ...     len(game.get(limit=1).offer.candidates)
        1
        """
        return self._view(
            game_pb2.PlayRequest(get=game_pb2.GetRequest(game_id=self.id, limit=limit, meanings=meanings))
        )

    def _command(self, message: _Command) -> _Command:
        """Address a command to this game, and give it an id."""
        message.game_id = self.id
        message.command_id = new_command_id()
        return message

    def _answer(
        self, message: game_pb2.ChooseRequest | game_pb2.RejectRequest, offer: Answered | None
    ) -> None:
        """Name the list that a pick or a rejection answers."""
        if offer is None:
            if self._said is None and not self.view.HasField("offer"):
                raise StateError("no list awaits a choice: say something first")
            offer = self._said or self.view.offer
        if isinstance(offer, str):
            message.list_id = offer
        else:
            message.offer = offer.number
            message.list_id = offer.list_id

    def _note(self, request: game_pb2.PlayRequest, view: game_pb2.Game) -> game_pb2.Game:
        """Keep the view that a call gave. Another tab's offer in it doesn't replace this object's own."""
        self.view = view
        if request.HasField("say"):
            self._said = view.offer
        elif not (request.HasField("get") or view.HasField("offer")):
            self._said = None
        return view

    def _offer_in(self, request: game_pb2.PlayRequest, view: game_pb2.Game) -> offers.Offer:
        """The offer that `say` or `rank` gave. After `rank`, `view` stays as it was."""
        return offers.Offer(view.preview if request.HasField("rank") else self._note(request, view).offer)

    def _pick(
        self,
        message: game_pb2.ChooseRequest | game_pb2.Pair,
        pick: Entry | Named,
        values: Values | None = None,
    ) -> None:
        if values is None and isinstance(pick, Entry):
            values = pick.values if isinstance(pick, offers.Candidate) else values_from(pick.values)
        give(message, values)
        if isinstance(pick, Entry):
            message.outcome = pick.outcome
        elif not self.view.state:  # in a world without states, a text names an action
            message.action = action_name(pick)
        else:
            message.outcome = action_name(pick)

    @abstractmethod
    def _view(self, request: game_pb2.PlayRequest) -> View: ...

    @abstractmethod
    def _offer(self, request: game_pb2.PlayRequest) -> Offer: ...


_Command = TypeVar(
    "_Command",
    game_pb2.SayRequest,
    game_pb2.ChooseRequest,
    game_pb2.RejectRequest,
    game_pb2.ForgetRequest,
    game_pb2.TeachRequest,
    game_pb2.ChangeActionsRequest,
    game_pb2.SetTaskRequest,
    game_pb2.UndoRequest,
    game_pb2.SkipRequest,
    game_pb2.RestartRequest,
)


def _ask(
    message: game_pb2.SayRequest | game_pb2.RankRequest,
    utterance: str,
    *,
    state: str,
    allowed: Iterable[Named] | None,
    limit: int,
) -> None:
    message.utterance = utterance
    message.state = state
    message.limit = limit
    if allowed is not None:
        message.allowed.extend(_allowed(allowed))


def _allowed(allowed: Iterable[Named]) -> list[str]:
    if names := action_names(allowed):
        return names
    raise InputError("the turn allows no action")  # on the wire, an empty list would allow all
