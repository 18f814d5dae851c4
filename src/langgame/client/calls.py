"""What a client can ask, written once for both kinds: a subclass says how a request is sent."""

from __future__ import annotations

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from typing import Any, Generic, ParamSpec, SupportsIndex, TypeAlias, TypeVar

from google.protobuf.message import Message

from langgame.client import offers
from langgame.errors import InputError, StateError, UnauthenticatedError
from langgame.protocol import limits
from langgame.protocol.slots import Value
from langgame.protocol.tree import Tree
from langgame.protocol.tree_messages import tree_from, tree_message
from langgame.protocol.value_messages import give, values_from
from langgame.v1 import application_pb2, game_pb2, world_pb2

DEFAULT_ADDRESS = "127.0.0.1:50051"
DEFAULT_TIMEOUT = 30  # seconds

_OWN_ACTIONS = "custom"  # the world of a game whose actions the client gives
_TOKEN_BYTES = 20
_COMMAND_ID_BYTES = 8
_MOST_RANKS = 2**32  # that a request can hold
_FIRST_PAUSE = 0.05  # seconds before a retry; each pause is twice the last
_LONGEST_PAUSE = 0.5

Handle = TypeVar("Handle")
Managed = TypeVar("Managed")
View = TypeVar("View")
Offer = TypeVar("Offer")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")

Named: TypeAlias = str | Tree | world_pb2.Action
"""One of your own actions, or its name."""
Entry: TypeAlias = offers.Candidate | game_pb2.Candidate
"""A candidate of an offer that a call returned, or of the one in a game's view."""
Values: TypeAlias = Mapping[str, Value]
"""What was meant for an action's typed slots."""
Pair: TypeAlias = tuple[str, Entry | Named] | tuple[str, Entry | Named, Values | None]
"""An utterance and what it means, perhaps with values."""
Answered: TypeAlias = offers.Offer | game_pb2.Offer | str
"""An offer, or its `list_id`."""
Actions: TypeAlias = Iterable[Named] | Mapping[str, Tree | str]
"""A mapping gives each action a name. Otherwise a tree's name is its text, and a string is its own label."""


def _checking_text(call: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Refuse a string that UTF-8 can't hold, as JSON's escapes and undecodable input can give."""

    @wraps(call)
    def checked(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        try:
            return call(*arguments, **options)
        except UnicodeEncodeError as error:
            raise InputError(  # the string isn't quoted, since it may be a token
                f"{call.__name__}: character {error.start + 1} of a string is the lone surrogate "
                f"{error.object[error.start]!r}, which is no Unicode text"
            ) from None

    return checked


@_checking_text
def action(tree: Tree, name: str = "", outcome: str = "") -> world_pb2.Action:
    """Make an action with a name of your own, or with an outcome that it shares with others.

    >>> action(Tree("mute"), outcome="silence").outcome
    'silence'
    """
    if not isinstance(tree, Tree):
        place = f"the action {name!r}" if name else "an action"
        raise InputError(f"{place} is a {type(tree).__name__}; give a string, a Tree or intent(name, slots)")
    return world_pb2.Action(tree=tree_message(tree), name=name, outcome=outcome)


class ClientCalls(ABC, Generic[Handle, Managed]):
    """The calls that open a game or an application, which `Client` and `AsyncClient` share."""

    def __init__(self, *, admin_token: str | None, timeout: float) -> None:
        self.admin_token = admin_token and admin_token.strip()
        self.timeout = timeout

    @_checking_text
    def start(
        self,
        actions: Actions | None = None,
        *,
        key: str | int = "",
        player: str = "",
        world: str = "",
        learner: str = "",
        parameters: Mapping[str, float] | None = None,
        seed: int | None = None,
        tasks: Iterable[tuple[str, str]] = (),
        free_play: bool = False,
        own_states: bool = False,
        own_tasks: bool = False,
        simulated: bool = False,
    ) -> Handle:
        """Start a game: of blocks, or on your own `actions`.

        With a `key`, such as your user's id, the key's game is opened instead if there is one, and `actions`
        replace its set. That needs the client's `admin_token`.

        `learner` and its `parameters` say what learns, and `player` is a name for reports. In a world with
        states, `tasks` are pairs of a start and a goal, or else `seed` chooses them, and with `free_play`
        there are none. `own_states` lets `say` and `teach` bring a state, and `own_tasks` allows `set_task`.
        `simulated` marks a game that no person plays, so that it is kept apart from people's.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     game = client.start(["lamp on", "lamp off"], key="user 42")
        ...     again = client.start(key="user 42")
        >>> again.id == game.id
        True
        """
        start = game_pb2.StartRequest(
            player=player,
            world=world or ("" if actions is None else _OWN_ACTIONS),
            learner=learner,
            parameters=parameters,
            seed=seed,
            rules=world_pb2.Rules(free_play=free_play, own_states=own_states, own_tasks=own_tasks),
            tasks=[world_pb2.Task(start=first, goal=goal) for first, goal in tasks],
            actions=action_messages(actions or ()),
            key=str(key),
            simulated=simulated,
        )
        token = self._admin() if start.key else os.urandom(_TOKEN_BYTES).hex()
        return self._open(game_pb2.PlayRequest(token=token, start=start))

    @_checking_text
    def resume(self, game_id: str, token: str | None = None) -> Handle:
        """Open a game by its `id` and `token`, or else with the client's `admin_token`.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     game = client.start(["lamp on", "lamp off"])
        ...     offer = game.say("hell")
        ...     view = game.choose("lamp on")
        ...     client.resume(game.id, game.token).view.turns
        1
        """
        return self._open(
            game_pb2.PlayRequest(token=token or self._admin(), get=game_pb2.GetRequest(game_id=game_id))
        )

    @_checking_text
    def application(
        self,
        name: str,
        actions: Actions | None = None,
        *,
        shared: bool | None = None,
        origins: Iterable[str] | None = None,
        learner: str = "",
        parameters: Mapping[str, float] | None = None,
        token: str | None = None,
        new_token: bool = False,
    ) -> Managed:
        """Create an application, or open it and change what is given. `actions` replace its set.

        With `shared`, its users learn from each other. `origins` are those of the web pages that may call for
        it, and `learner` is for its new users. Creating it takes the client's `admin_token`, and after that
        its own `token` is enough. `new_token` replaces that token, and ends those of all its users.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     game = client.application("home", ["lamp on", "lamp off"]).open("user 42")
        ...     client.application("home").open("user 42").id == game.id
        True
        """
        request = application_pb2.DefineApplicationRequest(
            name=name,
            actions=action_messages(actions or ()),
            shared=shared,
            learner=learner,
            parameters=parameters,
            new_token=new_token,
            command_id=os.urandom(_COMMAND_ID_BYTES).hex(),
        )
        if actions is not None and not request.actions:  # on the wire, an empty list would keep the set
            raise InputError("an application has at least one action")
        if origins is not None:
            request.allowed.SetInParent()
            request.allowed.origins.extend([origins] if isinstance(origins, str) else origins)
        managed: Managed = self.manage(request, token.strip() if token else self._admin(), self._application)
        return managed

    @abstractmethod
    def manage(self, request: Message, token: str, then: Callable[[Any], Any]) -> Any:
        """Send a request of ApplicationService, with retries, and pass its response through `then`."""

    @abstractmethod
    def game_of(self, view: game_pb2.Game, token: str, *, credential: str = "") -> Any:
        """Make the object for a game. Its calls carry `credential`, or else `token`."""

    @abstractmethod
    def _application(self, defined: application_pb2.DefineApplicationResponse) -> Any: ...

    def _admin(self) -> str:
        if not self.admin_token:
            raise UnauthenticatedError("give the client an admin_token: it is in the server's data folder")
        return self.admin_token

    @abstractmethod
    def _open(self, request: game_pb2.PlayRequest) -> Handle: ...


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

    @_checking_text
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

    @_checking_text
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

    @_checking_text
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

    @_checking_text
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

    @_checking_text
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

    @_checking_text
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

    @_checking_text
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

    @_checking_text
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
        """Address a command to this game, and give it the id by which a retry takes effect only once."""
        message.game_id = self.id
        message.command_id = os.urandom(_COMMAND_ID_BYTES).hex()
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
            message.action = _name(pick)
        else:
            message.outcome = _name(pick)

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


def attempts(request: Message, timeout: float) -> Iterator[tuple[float, float]]:
    """Yield, for each try at a call, the seconds to wait before it and the seconds that are left for it."""
    if request.ByteSize() > limits.MESSAGE_BYTES:
        raise InputError(f"the call has {request.ByteSize():,} bytes; the limit is {limits.MESSAGE_BYTES:,}")
    deadline = time.monotonic() + timeout
    pause = _FIRST_PAUSE
    yield 0, timeout
    while (left := deadline - time.monotonic() - pause) > pause:
        yield pause, left
        pause = min(2 * pause, _LONGEST_PAUSE)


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


def action_messages(actions: Actions) -> list[world_pb2.Action]:
    if isinstance(actions, Mapping):
        return [
            action(_bare(tree) if isinstance(tree, str) else tree, name) for name, tree in actions.items()
        ]
    return [_action(named) for named in _several(actions)]


def _bare(symbol: str) -> Tree:
    """A bare string is its own label."""
    return Tree(symbol, label=symbol)


def _action(named: Named) -> world_pb2.Action:
    if isinstance(named, str):
        return action(_bare(named), name=named)
    return named if isinstance(named, world_pb2.Action) else action(named)


def _name(named: Named) -> str:
    if isinstance(named, world_pb2.Action):
        return named.name or tree_from(named).text
    return named if isinstance(named, str) else named.text


def _several(named: Named | Iterable[Named]) -> Iterable[Named]:
    """Take a lone action as a list of one, so that a string isn't read letter by letter."""
    return [named] if isinstance(named, str | Tree | world_pb2.Action) else named


def action_names(named: Iterable[Named]) -> list[str]:
    return [_name(one) for one in _several(named)]


def _allowed(allowed: Iterable[Named]) -> list[str]:
    if names := action_names(allowed):
        return names
    raise InputError("the turn allows no action")  # on the wire, an empty list would allow all
